package weir;

import com.alibaba.fastjson.JSONException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;

/** Writes what a snippet returns as JSON, and refuses what JSON cannot hold. */
public final class JsonWriter {
    private static final int MAX_DEPTH = 512;

    private final StringBuilder out = new StringBuilder(512);
    private final Map<BigDecimal, String> spellings;

    private JsonWriter(Map<BigDecimal, String> spellings) {
        this.spellings = spellings;
    }

    public static String write(Object value, Map<BigDecimal, String> spellings) {
        JsonWriter writer = new JsonWriter(spellings);
        writer.value(value, 0);
        return writer.out.toString();
    }

    private void value(Object value, int depth) {
        if (value instanceof String) {
            string((String) value);
        } else if (value instanceof Integer || value instanceof Long) {
            out.append(((Number) value).longValue());
        } else if (value == null || value instanceof Boolean) {
            out.append(value);
        } else if (value instanceof CharSequence || value instanceof Character) {
            string(value.toString());
        } else if (value instanceof Number) {
            boolean isFloating = value instanceof Double || value instanceof Float;
            if (isFloating && !Double.isFinite(((Number) value).doubleValue()))
                throw new JSONException("JSON has no " + value);
            String spelling = spellings.get(value);
            out.append(spelling != null ? spelling : value);
        } else if (depth == MAX_DEPTH) {
            throw new JSONException("the result nests over " + MAX_DEPTH + " deep");
        } else if (value instanceof Map) {
            object((Map<?, ?>) value, depth + 1);
        } else if (value instanceof Collection || value.getClass().isArray()) {
            array(value instanceof Collection ? ((Collection<?>) value).toArray() : value,
                    depth + 1);
        } else {
            throw new JSONException("JSON cannot hold a " + value.getClass().getName());
        }
    }

    private void object(Map<?, ?> map, int depth) {
        int start = out.append('{').length();
        for (Map.Entry<?, ?> member : map.entrySet()) {
            if (out.length() > start) out.append(',');
            string(String.valueOf(member.getKey()));
            out.append(':');
            value(member.getValue(), depth);
        }
        out.append('}');
    }

    private void array(Object array, int depth) {
        out.append('[');
        for (int i = 0; i < Array.getLength(array); i++) {
            if (i > 0) out.append(',');
            value(Array.get(array, i), depth);
        }
        out.append(']');
    }

    private static boolean isPlain(String text) {
        for (int at = 0; at < text.length(); at++) {
            char next = text.charAt(at);
            if (next < ' ' || next == '"' || next == '\\' || Character.isSurrogate(next))
                return false;
        }
        return true;
    }

    /** Half a surrogate pair is escaped, so that encoding does not silently make it a '?'. */
    private void string(String text) {
        out.append('"');
        if (isPlain(text)) {
            out.append(text).append('"');
            return;
        }
        for (int at = 0, next; at < text.length(); at += Character.charCount(next)) {
            next = text.codePointAt(at);
            int letter =
                    next < ' ' || next == '"' || next == '\\' ? "\"\\\b\f\n\r\t".indexOf(next) : -1;
            if (letter >= 0) {
                out.append('\\').append("\"\\bfnrt".charAt(letter));
            } else if (next < ' '
                    || (next >= Character.MIN_SURROGATE && next <= Character.MAX_SURROGATE)) {
                out.append(String.format("\\u%04X", next));
            } else {
                out.appendCodePoint(next);
            }
        }
        out.append('"');
    }
}
