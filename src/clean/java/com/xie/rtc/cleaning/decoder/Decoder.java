package com.xie.rtc.cleaning.decoder;

import com.alibaba.fastjson.JSONObject;
import com.xie.rtc.cleaning.Context;

/** A decoder plugin. Each thread has its own instance. */
public interface Decoder {
    /** Takes the config's {@code decoder} map, and throws to refuse it. */
    void init(Context options) throws Exception;

    /** Makes a record of a line, and throws to fail it. */
    JSONObject decode(String line) throws Exception;
}
