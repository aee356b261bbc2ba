import java.io.IOException;
import shop.OrderOuterClass.Line;
import shop.OrderOuterClass.Order;

/** Reads an order as Protobuf, and writes it with its total. */
public final class Pricing {
  public static void main(String[] arguments) throws IOException {
    Order order = Order.parseFrom(System.in);
    long total = 0;
    for (Line line : order.getLinesList()) {
      // A quantity that is not stored is 1, as order.fbs says.
      total += line.getQuantity() * Integer.toUnsignedLong(line.getUnitCents());
    }
    order.toBuilder().setTotalCents(total).build().writeTo(System.out);
    System.out.flush();
  }
}
