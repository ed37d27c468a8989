cat >Answer.java <<'END'
import java.nio.file.Files;

class Answer {
    public static void main(String[] arguments) throws Exception {
        var file = Files.writeString(Files.createTempFile("answer", null), "built");
        System.out.println(Files.readString(file));
        Files.delete(file);
    }
}
END
javac -J-XX:TieredStopAtLevel=1 Answer.java 2>&1
java Answer 2>&1
