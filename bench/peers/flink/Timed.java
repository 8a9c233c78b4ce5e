import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import org.apache.flink.configuration.Configuration;

/** What every timed Flink job shares: its settings, its output and the report of its time. */
final class Timed {
    private Timed() {}

    /** Tunes Flink for throughput. Each system property flink.KEY adds or overrides a setting. */
    static Configuration settings() {
        Configuration settings = Loopback.settings();
        settings.setString("table.local-time-zone", "UTC");
        settings.setString("pipeline.object-reuse", "true");
        settings.setString("state.backend.type", "hashmap");
        settings.setString("restart-strategy.type", "none");
        settings.setString("taskmanager.memory.managed.size", "4g");
        settings.setString("taskmanager.memory.network.min", "512m");
        settings.setString("taskmanager.memory.network.max", "512m");
        settings.setString("table.exec.mini-batch.enabled", "true");
        settings.setString("table.exec.mini-batch.allow-latency", "2s");
        settings.setString("table.exec.mini-batch.size", "50000");
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("flink.")) {
                settings.setString(name.substring("flink.".length()), System.getProperty(name));
            }
        }
        return settings;
    }

    /** Spares the print sink a system call per row. */
    static void bufferOutput() {
        System.setOut(buffered(new FileOutputStream(FileDescriptor.out)));
    }

    static PrintStream buffered(OutputStream to) {
        return new PrintStream(new BufferedOutputStream(to, 1 << 16), false, StandardCharsets.UTF_8);
    }

    static void finish(double jobSeconds) {
        System.out.flush();
        System.err.printf(Locale.ROOT, "job seconds: %.3f%n", jobSeconds);
    }
}
