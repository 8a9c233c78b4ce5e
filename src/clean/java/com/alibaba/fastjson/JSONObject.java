package com.alibaba.fastjson;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;

/** A record or an object in one. Its keys keep their order. */
public class JSONObject extends LinkedHashMap<String, Object> {
    private static final long serialVersionUID = 1;

    public JSONObject() {}

    public JSONObject(boolean isOrdered) {}

    public JSONObject(Map<String, Object> members) {
        super(members);
    }

    public static JSONObject parseObject(String text) {
        return JSON.parseObject(text);
    }

    /** Classes that were compiled against fastjson call it with this signature. */
    @Override
    public Object put(String key, Object value) {
        return super.put(key, value);
    }

    public String getString(String key) {
        return Casts.toText(get(key));
    }

    public Integer getInteger(String key) {
        return Casts.toInteger(get(key));
    }

    public int getIntValue(String key) {
        return Casts.or(getInteger(key), 0);
    }

    public Long getLong(String key) {
        return Casts.toLong(get(key));
    }

    public long getLongValue(String key) {
        return Casts.or(getLong(key), 0L);
    }

    public Double getDouble(String key) {
        return Casts.toDouble(get(key));
    }

    public double getDoubleValue(String key) {
        return Casts.or(getDouble(key), 0.0);
    }

    public Boolean getBoolean(String key) {
        return Casts.toBoolean(get(key));
    }

    public boolean getBooleanValue(String key) {
        return Casts.or(getBoolean(key), false);
    }

    public BigDecimal getBigDecimal(String key) {
        return Casts.toDecimal(get(key));
    }

    public JSONObject getJSONObject(String key) {
        return Casts.toObject(get(key));
    }

    public JSONArray getJSONArray(String key) {
        return Casts.toArray(get(key));
    }

    public String toJSONString() {
        return JSON.toJSONString(this);
    }

    @Override
    public String toString() {
        return toJSONString();
    }
}
