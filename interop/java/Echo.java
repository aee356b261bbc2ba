import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code Echo CASE [INPUT OUTPUT]...}: parses each input with protoc's code, and writes it again. */
public final class Echo {
  public static void main(String[] arguments) throws Exception {
    String name = arguments[0];
    Class<?> root = Class.forName(name + "." + name.replace("case_", "Case") + "$Root");
    Parser<?> parser = (Parser<?>) root.getMethod("parser").invoke(null);
    for (int at = 1; at + 1 < arguments.length; at += 2) {
      Message message = (Message) parser.parseFrom(Files.readAllBytes(Path.of(arguments[at])));
      byte[] bytes = new byte[message.getSerializedSize()];
      CodedOutputStream output = CodedOutputStream.newInstance(bytes);
      output.useDeterministicSerialization();
      message.writeTo(output);
      Files.write(Path.of(arguments[at + 1]), bytes);
    }
  }
}
