package com.xie.rtc.cleaning.filter;

import com.alibaba.fastjson.JSONObject;

/** A filter plugin. Each thread has its own instance. */
public interface Filter {
    /** Takes the filter's {@code params}, and throws to refuse them. */
    void init(JSONObject params) throws Exception;

    /** Gives the record to go on with, or null to filter it out; throws to fail it. */
    JSONObject filter(JSONObject record) throws Exception;
}
