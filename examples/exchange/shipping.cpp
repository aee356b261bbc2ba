// Reads a priced order as Protobuf, and writes it with a tracking number if it goes as a parcel.

#include <iostream>
#include <string>

#include "order.pb.h"

int main() {
  shop::Order order;
  if (!order.ParseFromIstream(&std::cin) || !order.has_total_cents()) {
    std::cerr << "error: the input is no priced order\n";
    return 1;
  }
  // The union of order.fbs is a oneof here.
  if (order.delivery().has_parcel()) {
    unsigned items = 0;
    for (const shop::Line& line : order.lines()) items += line.quantity();
    order.mutable_delivery()->mutable_parcel()->set_tracking(std::to_string(order.id()) + "-" + std::to_string(items));
  }
  return order.SerializeToOstream(&std::cout) ? 0 : 1;
}
