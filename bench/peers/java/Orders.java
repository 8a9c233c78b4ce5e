import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** workloads/orders.yml: records with no schema, and each filter as a few statements. */
public final class Orders {
    private static final Set<String> KEPT = Set.of("orderId", "userName", "country", "eventTime",
            "phone", "orderStatus", "ipNumber", "os", "build", "source", "campaign", "verb", "path",
            "totalCents", "slowestMs", "shop");

    private final Cleaning.Dates dates =
            new Cleaning.Dates("dd/MM/yyyy HH:mm:ss.SSS", "yyyy-MM-dd'T'HH:mm:ss");
    private final Matcher phone = Pattern.compile("(\\d{3})-\\d{4}-(\\d{4})").matcher("");
    private final Matcher request =
            Pattern.compile("(\\w++) (/[-\\w/$.+!*'(){},~:;=@#%&]*+)").matcher("");
    private final Map<String, Object> record = new LinkedHashMap<>(64);
    /** The last three filters that change names, worked out once for each; "" drops the field. */
    private final Map<String, String> finalNames = new HashMap<>();

    public static void main(String[] arguments) throws IOException {
        Orders job = new Orders();
        try (JsonParser in = Cleaning.JSON.createParser(new File(arguments[0]));
                JsonGenerator out = Cleaning.standardOutput()) {
            while (in.nextToken() != null) {
                job.record.clear();
                Cleaning.readMembers(in, job.record);
                if (job.clean()) job.write(out);
            }
        }
    }

    private String text(String name) {
        return (String) record.get(name);
    }

    private double number(String name) {
        return ((Number) record.get(name)).doubleValue();
    }

    private boolean clean() throws IOException {
        double quantity = number("quantity");
        if (text("status").equals("test") || quantity <= 0) return false;
        record.put("userName", text("userName").trim());
        record.put("country", text("country").toUpperCase(Locale.ROOT));
        record.put("eventTime", dates.convert(text("eventTime")));
        record.put("ipNumber", Cleaning.ipToLong(text("clientIp")));
        record.put("phone", phone.reset(text("phone")).replaceAll("$1-****-$2"));
        try (JsonParser device = Cleaning.JSON.createParser(text("device"))) {
            device.nextToken();
            Cleaning.readMembers(device, record);
        }
        for (String piece : text("tags").split(",")) {
            int cut = piece.indexOf(':');
            record.putIfAbsent(piece.substring(0, cut), piece.substring(cut + 1));
        }
        if (request.reset(text("request")).find()) {
            record.putIfAbsent("verb", request.group(1));
            record.putIfAbsent("path", request.group(2));
        }
        record.put("build", Long.parseLong(text("build")));
        record.put(
                "totalCents", (long) (number("priceCents") * quantity + (quantity > 4 ? 0 : 499)));
        record.put("slowestMs", Math.max(number("dbMs"), number("renderMs")));
        record.put("shop", "eu-1");
        return true;
    }

    private static String finalName(String name) {
        if (name.equals("status")) name = "orderStatus";
        return KEPT.contains(name) ? name.replaceAll("(?!^)[A-Z]", "_$0").toLowerCase(Locale.ROOT)
                                   : "";
    }

    private void write(JsonGenerator out) throws IOException {
        out.writeStartObject();
        for (Map.Entry<String, Object> field : record.entrySet()) {
            String name = finalNames.computeIfAbsent(field.getKey(), Orders::finalName);
            if (!name.isEmpty()) Cleaning.writeMember(out, name, field.getValue());
        }
        out.writeEndObject();
        out.writeRaw('\n');
    }
}
