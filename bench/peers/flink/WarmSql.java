import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs many SQL scripts in one JVM. Each line of input has, between tabs, a script, the file for
 * what it prints, and any settings as KEY=VALUE. The answer is a line with the seconds from
 * submitting the job to its end, or with why it failed.
 */
public final class WarmSql {
    private static final long SETTLING_MS = 200, LIMIT_MINUTES = 4;

    private WarmSql() {}

    public static void main(String[] args) throws Exception {
        PrintStream answers = System.out;
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String request; (request = requests.readLine()) != null;) {
            try {
                answers.println(run(request.split("\t")));
            } catch (Exception error) {
                answers.println("failed: " + SqlOracle.rootCause(error));
            }
        }
        System.exit(0);
    }

    private static double run(String[] request) throws Exception {
        Path file = Path.of(request[0]);
        String script = SqlOracle.resolvePaths(Files.readString(file), file.getParent());
        Configuration settings = Timed.settings();
        for (int i = 2; i < request.length; i++) {
            String[] setting = request[i].split("=", 2);
            settings.setString(setting[0], setting[1]);
        }
        try (PrintStream printed = Timed.buffered(Files.newOutputStream(Path.of(request[1])))) {
            System.setOut(printed);
            JobClient job = TimeSql.submitLast(TableEnvironment.create(settings), script);
            long submitted = System.nanoTime();
            try {
                job.getJobExecutionResult().get(LIMIT_MINUTES, TimeUnit.MINUTES);
            } catch (TimeoutException tooLong) {
                job.cancel();
                throw tooLong;
            }
            return (System.nanoTime() - submitted) / 1e9;
        } finally {
            Thread.sleep(SETTLING_MS); // the cluster shuts down, which must not slow what is timed next
            System.gc();
        }
    }
}
