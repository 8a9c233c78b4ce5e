package com.alibaba.fastjson;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** An array in a record. */
public class JSONArray extends ArrayList<Object> {
    private static final long serialVersionUID = 1;

    public JSONArray() {}

    public JSONArray(List<Object> items) {
        super(items);
    }

    public static JSONArray parseArray(String text) {
        return JSON.parseArray(text);
    }

    public String getString(int index) {
        return Casts.toText(get(index));
    }

    public Integer getInteger(int index) {
        return Casts.toInteger(get(index));
    }

    public int getIntValue(int index) {
        return Casts.or(getInteger(index), 0);
    }

    public Long getLong(int index) {
        return Casts.toLong(get(index));
    }

    public long getLongValue(int index) {
        return Casts.or(getLong(index), 0L);
    }

    public Double getDouble(int index) {
        return Casts.toDouble(get(index));
    }

    public double getDoubleValue(int index) {
        return Casts.or(getDouble(index), 0.0);
    }

    public Boolean getBoolean(int index) {
        return Casts.toBoolean(get(index));
    }

    public boolean getBooleanValue(int index) {
        return Casts.or(getBoolean(index), false);
    }

    public BigDecimal getBigDecimal(int index) {
        return Casts.toDecimal(get(index));
    }

    public JSONObject getJSONObject(int index) {
        return Casts.toObject(get(index));
    }

    public JSONArray getJSONArray(int index) {
        return Casts.toArray(get(index));
    }

    public String toJSONString() {
        return JSON.toJSONString(this);
    }

    @Override
    public String toString() {
        return toJSONString();
    }
}
