import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** workloads/access-log.yml, with no record between the match and Jackson's streaming writer. */
public final class AccessLog {
    /* COMBINEDAPACHELOG's checks, rewritten for java.util.regex: the likely alternative comes
     * first, repetitions are possessive, and IPv6 addresses and month names are only roughly
     * checked. */
    private static final String OCTET = "(?:[01]?\\d\\d?|2[0-4]\\d|25[0-5])";
    private static final String HOST =
            "[a-zA-Z\\d][-a-zA-Z\\d]{0,62}+(?:\\.[a-zA-Z\\d][-a-zA-Z\\d]{0,62}+)*+\\.?";
    private static final String CLIENT = OCTET + "\\." + OCTET + "\\." + OCTET + "\\." + OCTET + "|"
            + HOST + "|[:.\\p{XDigit}]++";
    private static final String USER = "(?:[-.\\w]++|[a-zA-Z][-\\w.+=:,/;<]++@" + HOST + ")";
    private static final String TIME =
            "\\d\\d?/[A-Za-z]{3,9}+/\\d{2,4}+:[0-2]?\\d:[0-5]\\d:[0-6]?\\d [-+]?\\d++";
    private static final String NUMBER = "(\\d++(?:\\.\\d++)?+)";
    private static final String QUOTED = "(\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\")";
    private static final Pattern LINE = Pattern.compile("(" + CLIENT + ") " + USER + " " + USER
            + " \\[(" + TIME + ")\\] \"(?:(\\w++) (\\S+)(?: HTTP/" + NUMBER
            + ")?|(.*?))\" (?:" + NUMBER + "|-) (?:" + NUMBER + "|-) " + QUOTED + " " + QUOTED);

    private static final String[] NAMES = {"clientip", "timestamp", "verb", "request",
            "httpversion", "rawrequest", "status", "bytes", "referrer", "agent", "client_ip_long"};
    private static final int TIMESTAMP = 1, STATUS = 6, ADDRESS = 10;

    public static void main(String[] arguments) throws IOException {
        SerializedString[] names = new SerializedString[NAMES.length];
        for (int i = 0; i < names.length; i++) names[i] = new SerializedString(NAMES[i]);
        Cleaning.Dates dates = new Cleaning.Dates("dd/MMM/yyyy:HH:mm:ss Z", "yyyy-MM-dd HH:mm:ss");
        Matcher matcher = LINE.matcher("");
        try (BufferedReader in = new BufferedReader(
                     new FileReader(arguments[0], StandardCharsets.UTF_8), 1 << 16);
                JsonGenerator out = Cleaning.standardOutput()) {
            for (String line; (line = in.readLine()) != null;) {
                if (!matcher.reset(line).find()) throw new IllegalArgumentException(line);
                String status = matcher.group(STATUS + 1);
                if (status == null || status.equals("404")) continue;
                out.writeStartObject();
                for (int i = 0; i < ADDRESS; i++) {
                    String text = matcher.group(i + 1);
                    if (text == null || text.isEmpty()) continue;
                    out.writeFieldName(names[i]);
                    out.writeString(i == TIMESTAMP ? dates.convert(text) : text);
                }
                out.writeFieldName(names[ADDRESS]);
                out.writeNumber(Cleaning.ipToLong(matcher.group(1)));
                out.writeEndObject();
                out.writeRaw('\n');
            }
        }
    }
}
