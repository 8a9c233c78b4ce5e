package weir;

/** A snippet's LOGGER. It writes to standard error; each {} takes the next argument. */
public final class Logger {
    public void trace(String format, Object... arguments) {
        log("TRACE", format, arguments);
    }

    public void debug(String format, Object... arguments) {
        log("DEBUG", format, arguments);
    }

    public void info(String format, Object... arguments) {
        log("INFO", format, arguments);
    }

    public void warn(String format, Object... arguments) {
        log("WARN", format, arguments);
    }

    public void error(String format, Object... arguments) {
        log("ERROR", format, arguments);
    }

    private static void log(String level, String format, Object[] arguments) {
        if (arguments == null) arguments = new Object[] {null};
        String[] pieces = String.valueOf(format).split("\\{}", arguments.length + 1);
        StringBuilder line = new StringBuilder(level).append(' ').append(pieces[0]);
        for (int i = 1; i < pieces.length; i++) line.append(arguments[i - 1]).append(pieces[i]);
        System.err.println(line);
        if (arguments.length >= pieces.length
                && arguments[arguments.length - 1] instanceof Throwable)
            ((Throwable) arguments[arguments.length - 1]).printStackTrace();
    }
}
