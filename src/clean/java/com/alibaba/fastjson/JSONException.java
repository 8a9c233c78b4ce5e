package com.alibaba.fastjson;

/** Text is not JSON, or a value is not of the type that was asked for. */
public class JSONException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public JSONException(String message) {
        super(message);
    }
}
