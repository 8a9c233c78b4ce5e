package com.xie.rtc.cleaning;

import com.alibaba.fastjson.JSONArray;
import com.alibaba.fastjson.JSONObject;
import com.xie.rtc.cleaning.exception.InvalidParameterException;

/** A decoder plugin's options. A getter gives null for one that is not there. */
public class Context {
    private final JSONObject options;

    public Context(JSONObject options) {
        this.options = options;
    }

    public JSONObject getParameters() {
        return options;
    }

    public boolean containsKey(String key) {
        return options.containsKey(key);
    }

    public Object get(String key) {
        return options.get(key);
    }

    public String getString(String key) {
        return options.getString(key);
    }

    public Boolean getBoolean(String key) {
        return options.getBoolean(key);
    }

    public Integer getInteger(String key) {
        return options.getInteger(key);
    }

    public Long getLong(String key) {
        return options.getLong(key);
    }

    public JSONArray getJSONArray(String key) {
        return options.getJSONArray(key);
    }

    public String getString(String key, String fallback) {
        return containsKey(key) ? getString(key) : fallback;
    }

    /** Unlike the others, it requires the option. */
    public JSONObject getJSONObject(String key) throws InvalidParameterException {
        if (!containsKey(key)) throw new InvalidParameterException("'" + key + "' is missing");
        return options.getJSONObject(key);
    }
}
