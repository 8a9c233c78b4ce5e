package com.alibaba.fastjson;

import java.util.IdentityHashMap;
import weir.JsonReader;
import weir.JsonWriter;

/** Stands in for fastjson's class of this name, with the calls that snippets use. */
public final class JSON {
    private JSON() {}

    public static Object parse(String text) {
        return text == null || text.isEmpty() ? null
                                              : JsonReader.read(text, new IdentityHashMap<>());
    }

    public static JSONObject parseObject(String text) {
        return Casts.toObject(parse(text));
    }

    public static JSONArray parseArray(String text) {
        return Casts.toArray(parse(text));
    }

    public static String toJSONString(Object value) {
        return JsonWriter.write(value, new IdentityHashMap<>());
    }
}
