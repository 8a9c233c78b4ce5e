import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Appends, upserts, scans and looks up with weir and with JDBC, and compares the results. It prints
 * each job's name, weir's median seconds and Java's. weir is timed as a whole process that reads CSV.
 * Java has its rows in memory and its connection open, and has warmed up on a tenth of them.
 *
 * <p>Usage: Databases WEIR THREADS ROWS URL. The table weir_bench there is made and dropped.
 */
public final class Databases {
    record Row(long id, int quantity, BigDecimal price, String name, LocalDateTime time) {}

    /** Gives what it has read, if anything. */
    interface Work {
        String run() throws Exception;
    }

    private static final int BATCH_ROWS = 10_000, LOOKUP_KEYS = 1000, ROUNDS = 3;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS");
    private static final String DECLARED =
            "id BIGINT, quantity INT, price DECIMAL(10, 2), name STRING, ts TIMESTAMP(3)";
    private static final String TOTALS = "SELECT COUNT(*) AS n, SUM(t.id + t.quantity + CAST(t.price * 100 AS BIGINT)"
            + " + CHAR_LENGTH(t.name) + SECOND(t.ts)) AS total FROM ";

    private final List<String> weir;
    private final String url;
    private final List<Row> rows = new ArrayList<>();
    private final Path folder = Files.createTempDirectory("weir-bench");
    private final boolean isPostgres, isSqlite;
    private final StringBuilder report = new StringBuilder();

    /** A checksum of rows, as TOTALS gives it. */
    private static final class Totals {
        long count, total;

        void add(Row row) {
            count++;
            total += row.id + row.quantity + row.price.movePointRight(2).longValue() + row.name.length() + row.time.getSecond();
        }

        @Override
        public String toString() {
            return "{\"n\":" + count + ",\"total\":" + total + "}";
        }
    }

    private Databases(String[] arguments, int count) throws Exception {
        weir = List.of(arguments[0], "run", "--threads", arguments[1], "job.sql");
        url = arguments[3];
        isPostgres = url.startsWith("jdbc:postgresql:");
        isSqlite = url.startsWith("jdbc:sqlite:");
        Random random = new Random(1);
        for (int id = 0; id < count; id++) {
            rows.add(new Row(id, random.nextInt(100), BigDecimal.valueOf(random.nextInt(1_000_000), 2),
                    "customer " + random.nextInt(), LocalDateTime.of(2024, 1, 1, 0, 0).plusNanos(id * 7_000_000L)));
        }
        Files.write(folder.resolve("rows.csv"), rows.stream()
                .map(row -> row.id + "," + row.quantity + "," + row.price + "," + row.name + "," + TIME.format(row.time)).toList());
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[2]);
        new Databases(arguments, count / 10).race();
        System.out.print(new Databases(arguments, count).race());
    }

    private String race() throws Exception {
        String tuning = isSqlite ? "" : isPostgres ? "&reWriteBatchedInserts=true"
                : "&rewriteBatchedStatements=true";
        try (Connection connection = DriverManager.getConnection(url + tuning)) {
            for (boolean upserts : List.of(false, true)) {
                String key = upserts ? ", PRIMARY KEY (id) NOT ENFORCED" : "";
                race(upserts ? "upsert" : "append", () -> reset(connection, upserts),
                        () -> runWeir(key, "INSERT INTO t SELECT * FROM source"),
                        () -> write(connection, rows, upserts), () -> scan(connection));
            }
            race("scan", () -> "", () -> runWeir("", TOTALS + "t"), () -> scan(connection), () -> "");
            String lookup = "(SELECT MOD(id * 7919, " + rows.size() + ") AS k, PROCTIME() AS now FROM source) s"
                    + " JOIN t FOR SYSTEM_TIME AS OF s.now ON s.k = t.id";
            race("lookup", () -> "", () -> runWeir("", TOTALS + lookup), () -> lookUp(connection), () -> "");
            execute(connection, "DROP TABLE weir_bench");
        } finally {
            for (String name : List.of("rows.csv", "job.sql", "")) Files.deleteIfExists(folder.resolve(name));
        }
        return report.toString();
    }

    /** They take turns, since whoever goes first also pays for the server's first touch of memory. */
    private void race(String job, Work before, Work ours, Work theirs, Work after) throws Exception {
        List<Work> sides = List.of(ours, theirs);
        Set<String> results = new HashSet<>();
        double[][] seconds = new double[sides.size()][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            for (int side = 0; side < sides.size(); side++) {
                before.run();
                long start = System.nanoTime();
                String read = sides.get(side).run();
                seconds[side][round] = (System.nanoTime() - start) / 1e9;
                results.add(read + after.run());
            }
        }
        if (results.size() > 1) throw new IllegalStateException(job + " differs: " + results);
        report.append(job);
        for (double[] times : seconds) {
            Arrays.sort(times);
            report.append(" ").append(times[ROUNDS / 2]);
        }
        report.append("\n");
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Half of the upserts find a row. */
    private String reset(Connection connection, boolean upserts) throws SQLException {
        execute(connection, "DROP TABLE IF EXISTS weir_bench");
        execute(connection, "CREATE TABLE weir_bench (id BIGINT" + (upserts ? " PRIMARY KEY" : "")
                + ", quantity INT, price DECIMAL(10, 2), name VARCHAR(40), ts "
                + (isPostgres ? "TIMESTAMP(3))" : "DATETIME(3))"));
        if (!upserts) return "";
        return write(connection, rows.stream().filter(row -> row.id % 2 == 0)
                .map(row -> new Row(row.id, -1, BigDecimal.ONE, row.name, row.time)).toList(), false);
    }

    private String write(Connection connection, List<Row> written, boolean upserts) throws SQLException {
        String sql = "INSERT INTO weir_bench VALUES (?, ?, ?, ?, ?)";
        boolean isStandard = isPostgres || isSqlite;
        List<String> updates = List.of("quantity", "price", "name", "ts").stream()
                .map(name -> name + (isStandard ? " = excluded." + name : " = VALUES(" + name + ")")).toList();
        if (upserts) sql += (isStandard ? " ON CONFLICT (id) DO UPDATE SET " : " ON DUPLICATE KEY UPDATE ") + String.join(", ", updates);
        connection.setAutoCommit(false);
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            int count = 0;
            for (Row row : written) {
                statement.setLong(1, row.id);
                statement.setInt(2, row.quantity);
                statement.setBigDecimal(3, row.price);
                statement.setString(4, row.name);
                statement.setObject(5, isSqlite ? TIME.format(row.time) : row.time);
                statement.addBatch();
                if (++count % BATCH_ROWS == 0) statement.executeBatch();
            }
            statement.executeBatch();
        }
        connection.setAutoCommit(true);
        return "";
    }

    private void add(ResultSet found, Totals totals) throws SQLException {
        while (found.next()) {
            LocalDateTime time = isSqlite ? java.sql.Timestamp.valueOf(found.getString(5)).toLocalDateTime()
                    : found.getObject(5, LocalDateTime.class);
            totals.add(new Row(found.getLong(1), found.getInt(2), found.getBigDecimal(3), found.getString(4), time));
        }
    }

    private String scan(Connection connection) throws SQLException {
        Totals totals = new Totals();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.setFetchSize(BATCH_ROWS);
            add(statement.executeQuery("SELECT * FROM weir_bench"), totals);
        }
        connection.setAutoCommit(true);
        return totals.toString();
    }

    /** Asks for every row once, in a scattered order. */
    private String lookUp(Connection connection) throws SQLException {
        Totals totals = new Totals();
        String sql = "SELECT * FROM weir_bench WHERE id IN (?" + ", ?".repeat(LOOKUP_KEYS - 1) + ")";
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (long first = 0; first < rows.size(); first += LOOKUP_KEYS) {
                for (int i = 0; i < LOOKUP_KEYS; i++) {
                    statement.setLong(i + 1, first + i < rows.size() ? (first + i) * 7919 % rows.size() : -1);
                }
                add(statement.executeQuery(), totals);
            }
        }
        return totals.toString();
    }

    private String runWeir(String key, String statement) throws Exception {
        Files.writeString(folder.resolve("job.sql"), """
                CREATE TABLE source (%1$s) WITH ('connector' = 'filesystem', 'path' = 'rows.csv', 'format' = 'csv');
                CREATE TABLE t (%1$s%2$s) WITH ('connector' = 'jdbc', 'url' = '%3$s', 'table-name' = 'weir_bench');
                %4$s""".formatted(DECLARED, key, url, statement));
        Process process = new ProcessBuilder(weir).directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String printed = new String(process.getInputStream().readAllBytes()).strip();
        if (process.waitFor() != 0) throw new IllegalStateException("weir failed");
        return printed;
    }
}
