import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;

/**
 * What the cleaning jobs share. Each is written out by hand for its one config, and runs on one
 * thread, which takes the least CPU time.
 */
final class Cleaning {
    static final JsonFactory JSON = new JsonFactoryBuilder()
                                            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                                            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                                            .rootValueSeparator((String) null)
                                            .build();

    private Cleaning() {}

    static JsonGenerator standardOutput() throws IOException {
        return JSON.createGenerator(
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 18));
    }

    /** Of an object that is not nested. */
    static void readMembers(JsonParser in, Map<String, Object> record) throws IOException {
        for (String name; (name = in.nextFieldName()) != null;) {
            JsonToken token = in.nextToken();
            record.putIfAbsent(name,
                    token == JsonToken.VALUE_STRING ? in.getText()
                            : token.isNumeric()     ? in.getNumberValue()
                                                    : (Object) in.getBooleanValue());
        }
    }

    static void writeMember(JsonGenerator out, String name, Object value) throws IOException {
        out.writeFieldName(name);
        if (value instanceof String)
            out.writeString((String) value);
        else if (value instanceof Double)
            out.writeNumber((Double) value);
        else
            out.writeNumber(((Number) value).longValue());
    }

    static long ipToLong(String text) {
        long address = 0;
        int groups = 0;
        for (int start = 0, end; start <= text.length(); start = end + 1, groups++) {
            end = text.indexOf('.', start);
            if (end < 0) end = text.length();
            int group = Integer.parseUnsignedInt(text, start, end, 10);
            if (group > 255 || end - start > 3) throw new IllegalArgumentException(text);
            address = address << 8 | group;
        }
        if (groups != 4) throw new IllegalArgumentException(text);
        return address;
    }

    /** Like weir's date filter, it remembers its last answer. */
    static final class Dates {
        private final DateTimeFormatter source, target;
        private String input, output;

        Dates(String source, String target) {
            this.source = DateTimeFormatter.ofPattern(source, Locale.US);
            this.target = DateTimeFormatter.ofPattern(target, Locale.US);
        }

        String convert(String text) {
            if (!text.equals(input)) output = target.format(source.parse(text));
            input = text;
            return output;
        }
    }
}
