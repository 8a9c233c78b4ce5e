package weir;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.alibaba.fastjson.JSON;
import com.alibaba.fastjson.JSONObject;
import com.xie.rtc.cleaning.Context;
import com.xie.rtc.cleaning.decoder.Decoder;
import com.xie.rtc.cleaning.decoder.DecoderType;
import com.xie.rtc.cleaning.filter.Filter;
import com.xie.rtc.cleaning.filter.FilterType;
import java.lang.reflect.InvocationTargetException;
import java.math.BigDecimal;
import java.util.IdentityHashMap;
import java.util.Map;

/** A decoder or filter as java.c sees it. Each thread gets an instance of the class to itself. */
public final class Stage {
    /** What is wrong with a config, worded for its author. */
    static final class Refusal extends Exception {
        private static final long serialVersionUID = 1;

        Refusal(String message) {
            super(message);
        }
    }

    private final Class<?> type;
    private final boolean isDecoder;
    private final String params;
    private final ThreadLocal<Object> instances = new ThreadLocal<>();

    private Stage(JSONObject request) throws Exception {
        ClassPath path = new ClassPath(request.getJSONArray("classpath"));
        params = request.getString("params");
        isDecoder = request.containsKey("decoder");
        if (isDecoder) {
            type = path.find(request.getString("decoder"), Decoder.class, DecoderType.class,
                    DecoderType::value);
        } else if (request.containsKey("filter")) {
            type = path.find(
                    request.getString("filter"), Filter.class, FilterType.class, FilterType::value);
        } else {
            type = Snippets.compile(
                    request.getString("code"), request.getJSONArray("imports"), path);
        }
        instance();
    }

    /** Gives a Stage, or the text of a refusal. */
    public static Object load(byte[] request) {
        try {
            return new Stage(JSON.parseObject(new String(request, UTF_8)));
        } catch (Throwable thrown) {
            return describe(thrown).getBytes(UTF_8);
        }
    }

    /** Gives the record's JSON, nothing if it is filtered out, or '!' and why it failed. */
    public byte[] run(byte[] input) {
        try {
            String text = new String(input, UTF_8);
            Map<BigDecimal, String> spellings = new IdentityHashMap<>(4);
            JSONObject result = isDecoder
                    ? ((Decoder) instance()).decode(text)
                    : ((Filter) instance()).filter((JSONObject) JsonReader.read(text, spellings));
            return result == null ? new byte[0]
                                  : JsonWriter.write(result, spellings).getBytes(UTF_8);
        } catch (Throwable thrown) {
            return ("!" + describe(thrown)).getBytes(UTF_8);
        }
    }

    private Object instance() throws Exception {
        Thread.currentThread().setContextClassLoader(type.getClassLoader());
        Object instance = instances.get();
        if (instance != null) return instance;
        instance = type.getConstructor().newInstance();
        if (isDecoder) {
            ((Decoder) instance).init(new Context(JSON.parseObject(params)));
        } else {
            ((Filter) instance).init(JSON.parseObject(params));
        }
        instances.set(instance);
        return instance;
    }

    private static String describe(Throwable thrown) {
        if (thrown instanceof InvocationTargetException) return describe(thrown.getCause());
        return thrown instanceof Refusal ? thrown.getMessage() : thrown.toString();
    }
}
