import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import java.io.File;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** The java case of workloads/matrix/filters.toml: each record is a map that a statement changes. */
public final class Snippet {
    public static void main(String[] arguments) throws IOException {
        try (JsonParser in = Cleaning.JSON.createParser(new File(arguments[0]));
                JsonGenerator out = Cleaning.standardOutput()) {
            while (in.nextToken() != null) {
                Map<String, Object> record = new LinkedHashMap<>();
                Cleaning.readMembers(in, record);
                record.put("n", ((Number) record.get("n")).intValue() + 1);
                out.writeStartObject();
                for (Map.Entry<String, Object> field : record.entrySet()) {
                    Cleaning.writeMember(out, field.getKey(), field.getValue());
                }
                out.writeEndObject();
                out.writeRaw('\n');
            }
        }
    }
}
