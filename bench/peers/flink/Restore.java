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
 * Runs an unbounded script until it prints its first line, stops it with a native savepoint, and
 * reports the seconds from submitting it again until every task has restored its state. It then
 * drains the job, so that the output shows what was restored.
 *
 * <p>Usage: Restore SCRIPT
 */
public final class Restore {
    private Restore() {}

    public static void main(String[] args) throws Exception {
        Path folder = Path.of("").toAbsolutePath();
        String script = SqlOracle.resolvePaths(Files.readString(Path.of(args[0])), folder);
        String savepoints = folder.resolve("flink-savepoints").toUri().toString();
        CountDownLatch printed = new CountDownLatch(1);
        System.setOut(new PrintStream(System.out, true) {
            @Override
            public void println(String line) {
                super.println(line);
                printed.countDown();
            }
        });

        Configuration settings = Timed.settings();
        settings.setString("execution.checkpointing.dir", savepoints);
        JobClient first = TimeSql.submitLast(TableEnvironment.create(settings), script);
        printed.await();
        String saved = first.stopWithSavepoint(false, savepoints, SavepointFormatType.NATIVE).get();
        System.gc();

        int port = freePort();
        settings.setString("rest.bind-port", String.valueOf(port));
        settings.setString("execution.state-recovery.path", saved);
        JobClient second = TimeSql.submitLast(TableEnvironment.create(settings), script);
        long submitted = System.nanoTime();
        URI status = URI.create("http://127.0.0.1:" + port + "/jobs/" + second.getJobID());
        HttpClient http = HttpClient.newHttpClient();
        while (!areAllRunning(http, status)) {
            Thread.sleep(20);
        }
        double seconds = (System.nanoTime() - submitted) / 1e9;
        second.stopWithSavepoint(true, savepoints, SavepointFormatType.NATIVE).get();
        Timed.finish(seconds);
        System.exit(0);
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
