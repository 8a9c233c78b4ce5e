import org.apache.flink.configuration.Configuration;

/** Keeps a local Flink off the network: by default its servers listen on every interface. */
final class Loopback {
    private static final String[] ADDRESS_KEYS = {
        "rest.address", "rest.bind-address",
        "jobmanager.rpc.address", "jobmanager.bind-host",
        "taskmanager.host", "taskmanager.bind-host",
    };

    private Loopback() {}

    /** Flink's default settings, with every address on the loopback interface. */
    static Configuration settings() {
        Configuration settings = new Configuration();
        for (String key : ADDRESS_KEYS) {
            settings.setString(key, "127.0.0.1");
        }
        return settings;
    }
}
