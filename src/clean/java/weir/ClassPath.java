package weir;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.annotation.Annotation;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** The jars and folders that a config lists. */
final class ClassPath {
    final List<Path> entries = new ArrayList<>();
    final ClassLoader loader;

    ClassPath(List<Object> paths) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Object path : paths) {
            entries.add(Path.of((String) path));
            urls.add(Path.of((String) path).toUri().toURL());
        }
        loader = new URLClassLoader(urls.toArray(new URL[0]), ClassPath.class.getClassLoader());
    }

    /** The class that is annotated with this name, or else has it. */
    <A extends Annotation> Class<?> find(String name, Class<?> role, Class<A> mark,
            Function<A, String> nameIn) throws IOException, ClassNotFoundException, Stage.Refusal {
        Class<?> found = null;
        for (String candidate : classesThatMention(mark)) {
            Class<?> type = Class.forName(candidate, false, loader);
            A annotation = type.getAnnotation(mark);
            if (annotation == null || !nameIn.apply(annotation).equals(name)) continue;
            if (found != null)
                throw new Stage.Refusal(
                        "both " + found.getName() + " and " + candidate + " have this name");
            found = type;
        }
        try {
            if (found == null) found = Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new Stage.Refusal(
                    "unknown type; it is not built in, and no class on the classpath has that name");
        }
        if (!role.isAssignableFrom(found))
            throw new Stage.Refusal(found.getName() + " is not a " + role.getName());
        return found;
    }

    /**
     * Reads the class files as bytes, since loading them all would need all that they depend on.
     */
    private Set<String> classesThatMention(Class<?> mark) throws IOException {
        String descriptor = "L" + mark.getName().replace('.', '/') + ";";
        Set<String> names = new TreeSet<>();
        for (Path entry : entries) {
            try (FileSystem jar = Files.isDirectory(entry)
                            ? null
                            : FileSystems.newFileSystem(entry, (ClassLoader) null)) {
                addMentions(jar == null ? entry : jar.getPath("/"), descriptor, names);
            }
        }
        return names;
    }

    private static void addMentions(Path root, String descriptor, Set<String> names)
            throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : (Iterable<Path>) files::iterator) {
                if (file.toString().endsWith(".class")
                        && Files.readString(file, ISO_8859_1).contains(descriptor))
                    names.add(Boot.nameOf(root.relativize(file).toString()));
            }
        }
    }
}
