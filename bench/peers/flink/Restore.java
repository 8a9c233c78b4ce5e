import java.io.PrintStream;
import java.net.ServerSocket;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Saves and restores the state of an unbounded script, in two processes.
 *
 * <p>"save" runs it until it prints its first line, and stops it with a native savepoint. "restore"
 * reports the seconds from submitting it again until every task has restored its state, and then
 * drains it, so that the output shows what was restored.
 *
 * <p>Usage: Restore save|restore SCRIPT
 */
public final class Restore {
    private static final Path FOLDER = Path.of("").toAbsolutePath();
    private static final Path LATEST = FOLDER.resolve("flink-savepoint-path");
    private static final String SAVEPOINTS = FOLDER.resolve("flink-savepoints").toUri().toString();

    private Restore() {}

    public static void main(String[] args) throws Exception {
        String script = SqlOracle.resolvePaths(Files.readString(Path.of(args[1])), FOLDER);
        Configuration settings = Timed.settings();
        settings.setString("execution.checkpointing.dir", SAVEPOINTS);
        Timed.finish(args[0].equals("save") ? save(settings, script) : restore(settings, script));
        System.exit(0);
    }

    private static double save(Configuration settings, String script) throws Exception {
        CountDownLatch printed = new CountDownLatch(1);
        System.setOut(new PrintStream(System.out, true) {
            @Override
            public void println(String line) {
                super.println(line);
                printed.countDown();
            }
        });
        JobClient job = TimeSql.submitLast(TableEnvironment.create(settings), script);
        long submitted = System.nanoTime();
        printed.await();
        Files.writeString(LATEST, job.stopWithSavepoint(false, SAVEPOINTS, SavepointFormatType.NATIVE).get());
        return (System.nanoTime() - submitted) / 1e9;
    }

    private static double restore(Configuration settings, String script) throws Exception {
        int port = freePort();
        settings.setString("rest.bind-port", String.valueOf(port));
        settings.setString("execution.state-recovery.path", Files.readString(LATEST));
        JobClient job = TimeSql.submitLast(TableEnvironment.create(settings), script);
        long submitted = System.nanoTime();
        URI status = URI.create("http://127.0.0.1:" + port + "/jobs/" + job.getJobID());
        HttpClient http = HttpClient.newHttpClient();
        while (!areAllRunning(http, status)) {
            Thread.sleep(20);
        }
        double seconds = (System.nanoTime() - submitted) / 1e9;
        job.stopWithSavepoint(true, SAVEPOINTS, SavepointFormatType.NATIVE).get();
        return seconds;
    }

    private static int freePort() throws Exception {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private static boolean areAllRunning(HttpClient http, URI status) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(status).build();
        String body = http.send(request, HttpResponse.BodyHandlers.ofString()).body();
        JsonNode vertices = new ObjectMapper().readTree(body).path("vertices");
        for (JsonNode vertex : vertices) {
            if (vertex.path("tasks").path("RUNNING").asInt() < vertex.path("parallelism").asInt()) {
                return false;
            }
        }
        return !vertices.isEmpty();
    }
}
