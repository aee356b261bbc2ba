//! What a loaded schema tells of itself, against its text.

use triwire_dynamic::reflect::{Field, Kind, OptionValues};
use triwire_dynamic::{
    Converter, Error, Format, Message, MessageType, Options, Schema, SchemaOptions, Value,
};
use triwire_schema::{Compiler, bfbs, descriptor};

const PROTO: &str = r#"syntax = "proto2";
package shop;
import "google/protobuf/descriptor.proto";
option (owner) = "sales";

message Rule { optional uint32 most = 1; repeated string tags = 2; optional Rule inner = 3; }
extend google.protobuf.FileOptions { optional string owner = 50000; }
extend google.protobuf.MessageOptions { optional sint64 rank = 50000; }
extend google.protobuf.FieldOptions { optional Rule rule = 50000; repeated Order.State when = 50001; }
extend google.protobuf.OneofOptions { optional bool needed = 50000; }
extend google.protobuf.EnumOptions { optional double weight = 50000; }
extend google.protobuf.EnumValueOptions { optional bytes code = 50000; }
extend google.protobuf.ServiceOptions { optional string host = 50000; }
extend google.protobuf.MethodOptions { optional string route = 50000; }

// An order.
message Order {
  option (rank) = -3;
  message Line { optional string sku = 1; }
  enum State {
    option (weight) = 0.5;
    // Not paid.
    OPEN = -1 [(code) = "o"];
    PAID = 4 [deprecated = true];
  }
  // Its key.
  required fixed64 order_id = 9 [(rule) = { most: 5 tags: ["a", "b"] }, (rule).inner.most = 6];
  repeated sint32 counts = 2 [packed = true, (when) = OPEN, (when) = PAID];
  map<string, Line> lines = 3 [debug_redact = true];
  // How it is paid.
  oneof payment { option (needed) = false; string card = 4 [default = "none"]; State state = 5; }
  optional group Note = 6 { optional float size = 1 [default = 1.5]; }
  extensions 100 to 200;
}
extend Order { optional bytes seal = 100 [(rule).most = 1]; }

// Takes money.
service Till {
  option (host) = "till.example";
  // Pays.
  rpc Pay(stream Order) returns (Order.Line) { option (route) = "/pay"; option idempotency_level = IDEMPOTENT; }
}"#;

const FBS: &str = r#"namespace sea;
attribute unit; attribute secret;
enum Lamp: ubyte (bit_flags, unit: "none") { Red, Green (secret) }
struct Spot (unit: 7) { axes: [short:3]; }
table Dive { depth: byte = -4; }
/// A choice.
union Load { Dive, Label: string }
/// A probe.
table Probe {
  /// Where it is.
  spot: Spot (required, secret);
  load: Load;
  lamp: Lamp = Green;
  log: [ubyte] (nested_flatbuffer: "Dive");
  dives: [Dive] (deprecated);
}
rpc_service Buoy { Watch(Dive): Probe (streaming: "server"); }
root_type Probe;"#;

/// The schema from its text, and from the binary form that generated code has.
fn both_forms(name: &str, text: &str) -> [Schema; 2] {
    let model = Compiler::default().compile_text(name, text.as_bytes()).unwrap();
    let binary = match name.ends_with(".fbs") {
        true => triwire::Descriptor::Bfbs(bfbs::write(&model).unwrap().leak()),
        false => {
            triwire::Descriptor::FileDescriptorSet(descriptor::write_with_comments(&model).unwrap().leak())
        }
    };
    [Schema::new(&model), Schema::from_descriptor(binary).unwrap()]
}

fn shown(options: Result<OptionValues, Error>) -> String {
    Vec::from_iter(options.unwrap().iter().map(|(name, value)| format!("{name} = {value}"))).join("; ")
}

fn listed(items: impl Iterator<Item: std::fmt::Debug>) -> String {
    format!("{:?}", Vec::from_iter(items))
}

fn outline(field: Field) -> String {
    let marks = [
        (field.is_list(), " list"),
        (field.is_map(), " map"),
        (field.has_presence(), " present"),
        (field.is_required(), " required"),
        (field.is_packed(), " packed"),
        (field.is_group(), " group"),
        (field.is_extension(), " extension"),
        (field.is_deprecated(), " deprecated"),
    ];
    let marks = String::from_iter(marks.iter().filter(|mark| mark.0).map(|mark| mark.1));
    let default = field.default_value().map_or(String::new(), |value| format!(" = {value}"));
    format!("{} {} {:?}{marks}{default}", field.number().unwrap(), field.name(), field.kind())
}

#[test]
fn a_proto_lists_its_declarations() {
    for schema in both_forms("shop.proto", PROTO) {
        let order = schema.message("Order").unwrap();
        let expected = [
            "2 counts Sint32 list packed",
            "3 lines Message(shop.Order.LinesEntry) map",
            "4 card String present = \"none\"",
            "5 state Enum(shop.Order.State) present = OPEN",
            "6 note Message(shop.Order.Note) present group",
            "9 order_id Fixed64 present required = 0",
            "100 [shop.seal] Bytes present extension = \"\"",
        ];
        assert_eq!(Vec::from_iter(order.fields().map(outline)), expected);
        assert_eq!((order.short_name(), order.package(), order.comment()), ("Order", "shop", "An order."));

        let (id, line) = (order.field("order_id").unwrap(), schema.message("Line").unwrap());
        assert_eq!([order.field("orderId"), order.field_by_number(9)], [Some(id.clone()), Some(id.clone())]);
        assert_eq!(
            (&*id.full_name(), id.json_name(), id.comment()),
            ("shop.Order.order_id", "orderId", "Its key.")
        );
        assert_eq!(order.field("[shop.seal]").unwrap().full_name(), "shop.seal");
        assert_eq!([order.field("id"), order.field_by_number(1)], [None, None]);
        assert_eq!(
            order.field("lines").unwrap().map_kinds(),
            Some((Kind::String, Kind::Message(line.clone())))
        );
        assert_eq!((line.parent(), line.package()), (Some(order.clone()), "shop"));
        assert_eq!(listed(order.nested_messages()), "[shop.Order.Line, shop.Order.Note]");
        let own = schema.messages().filter(|ty| ty.file() == order.file());
        assert_eq!(listed(own), "[shop.Rule, shop.Order, shop.Order.Line, shop.Order.Note]");
        assert_eq!(listed(schema.files()), "[google/protobuf/descriptor.proto, shop.proto]");
        assert_eq!(listed(order.file().imports()), "[google/protobuf/descriptor.proto]");

        let payment = order.field("card").unwrap().oneof().unwrap();
        assert_eq!(
            (Vec::from_iter(order.oneofs()), payment.comment()),
            (vec![payment.clone()], "How it is paid.")
        );
        assert_eq!(listed(payment.fields()), "[shop.Order.card, shop.Order.state]");

        let state = schema.enum_type("shop.Order.State").unwrap();
        assert_eq!((Vec::from_iter(order.nested_enums()), state.is_closed()), (vec![state.clone()], true));
        let values = state.values().map(|it| (it.number(), it.comment().to_owned(), it.is_deprecated()));
        assert_eq!(listed(values), r#"[(-1, "Not paid.", false), (4, "", true)]"#);
        assert_eq!(state.value_by_number(4).unwrap(), state.value("PAID").unwrap());

        let till = schema.service("shop.Till").unwrap();
        let pay = till.method("Pay").unwrap();
        assert_eq!(
            (till.comment(), pay.comment(), &*pay.path()),
            ("Takes money.", "Pays.", "/shop.Till/Pay")
        );
        assert_eq!((pay.request(), pay.response()), (order, line));
        assert_eq!((pay.is_client_streaming(), pay.is_server_streaming()), (true, false));
    }
}

#[test]
fn every_kind_of_declaration_has_its_options() {
    for schema in both_forms("shop.proto", PROTO) {
        let (order, state) =
            (schema.message("Order").unwrap(), schema.enum_type("shop.Order.State").unwrap());
        let (till, field) = (schema.service("shop.Till").unwrap(), |name| order.field(name).unwrap());
        for (options, expected) in [
            (order.file().options(), r#"shop.owner = "sales""#),
            (order.options(), "shop.rank = -3"),
            (field("order_id").options(), r#"shop.rule = {most: 5, tags: ["a", "b"], inner: {most: 6}}"#),
            (field("counts").options(), "packed = true; shop.when = [OPEN, PAID]"),
            (field("lines").options(), "debug_redact = true"),
            (field("card").options(), ""),
            (field("[shop.seal]").options(), "shop.rule = {most: 1}"),
            (field("card").oneof().unwrap().options(), "shop.needed = false"),
            (state.options(), "shop.weight = 0.5"),
            (state.value("OPEN").unwrap().options(), r#"shop.code = "o""#),
            (till.options(), r#"shop.host = "till.example""#),
            (till.method("Pay").unwrap().options(), r#"idempotency_level = IDEMPOTENT; shop.route = "/pay""#),
        ] {
            assert_eq!(shown(options), expected);
        }
        let options = field("order_id").options().unwrap();
        let Some(Value::Message(rule)) = options.get("shop.rule") else { panic!("{options:?}") };
        assert!(matches!(rule.get("inner.most"), Ok(Some(Value::UInt(6)))) && !options.contains("rule"));
        assert_eq!(rule.ty(), schema.message("Rule").unwrap());
        let selected = order.select(&["order_id"]).unwrap();
        assert_eq!(
            listed(selected.fields().map(|it| shown(it.options()))),
            listed([shown(Ok(options))].iter())
        );
    }
}

#[test]
fn standard_options_need_no_import() {
    let schema =
        Schema::from_proto("syntax = 'proto3'; message M { optional string a = 1 [debug_redact = true]; }");
    let ty = schema.unwrap().root().unwrap();
    assert_eq!((&*shown(ty.field("a").unwrap().options()), ty.oneofs().len()), ("debug_redact = true", 0));
}

#[test]
fn joined_schemas_keep_their_own_options_and_services() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["first.binpb", "shop.proto", "sea.fbs"].map(|name| folder.path().join(name));
    let first = "syntax = 'proto3'; import 'google/protobuf/descriptor.proto';
        extend google.protobuf.MessageOptions { bool other = 50000; } message First { option (other) = true; }";
    let first = Compiler::default().compile_text("first.proto", first.as_bytes()).unwrap();
    let contents = [descriptor::write_with_comments(&first).unwrap(), PROTO.into(), FBS.into()];
    paths.iter().zip(contents).for_each(|(path, content)| std::fs::write(path, content).unwrap());

    let schema = Schema::load_all(&paths, &SchemaOptions::new()).unwrap();
    let options = ["First", "Order"].map(|name| shown(schema.message(name).unwrap().options()));
    assert_eq!(options, ["other = true", "shop.rank = -3"]);
    let requests = schema.services().flat_map(|service| service.methods()).map(|method| method.request());
    assert_eq!(listed(requests), "[shop.Order, sea.Dive]");
}

#[test]
fn a_fbs_lists_its_declarations_and_attributes() {
    for schema in both_forms("sea.fbs", FBS) {
        let probe = schema.message("Probe").unwrap();
        let expected = [
            "1 spot Message(sea.Spot) present required",
            "3 load Message(sea.Load) present",
            "4 lamp Enum(sea.Lamp) = Green",
            "5 log Bytes present = \"\"",
            "6 dives Message(sea.Dive) list present deprecated",
        ];
        assert_eq!(Vec::from_iter(probe.fields().map(outline)), expected);
        let field = |name| probe.field(name).unwrap();
        assert_eq!(
            (probe.comment(), field("spot").comment(), field("load").slot()),
            ("A probe.", "Where it is.", Some(2))
        );
        assert_eq!(shown(field("spot").options()), r#"required = "0"; secret = "0""#);

        let [spot, load] = ["spot", "load"].map(|name| match field(name).kind() {
            Kind::Message(ty) => ty,
            other => panic!("{other:?}"),
        });
        let axes = spot.field("axes").unwrap();
        assert_eq!((spot.is_struct(), axes.kind(), axes.array_len()), (true, Kind::Int16, Some(3)));
        assert_eq!(shown(spot.options()), r#"unit = "7""#);
        assert_eq!((load.is_union(), load.comment()), (true, "A choice."));
        assert_eq!(listed(load.oneofs().flat_map(|it| it.fields())), "[sea.Load.Dive, sea.Load.Label]");
        let dive = field("log").nested_flatbuffer().unwrap();
        assert_eq!(outline(dive.field("depth").unwrap()), "1 depth Int8 = -4");

        let lamp = schema.enum_type("sea.Lamp").unwrap();
        let green = lamp.value("Green").unwrap();
        assert_eq!(
            (lamp.is_bit_flags(), green.number(), &*shown(green.options())),
            (true, 2, r#"secret = "0""#)
        );
        let watch = schema.service("sea.Buoy").unwrap().method("Watch").unwrap();
        assert_eq!((watch.request(), watch.is_server_streaming()), (dive, true));
    }
}

#[test]
fn a_type_that_is_no_table_is_only_a_part() {
    let schema = Schema::from_fbs(FBS).unwrap();
    let parts: Vec<MessageType> = schema.messages().filter(|ty| ty.is_struct() || ty.is_union()).collect();
    for ty in &parts {
        let converter = || Converter::new(ty, Format::Json, Format::FlatBuffers, Options::new());
        let errors = [
            Message::new(ty).decode(Format::Protobuf, b"").unwrap_err().to_string(),
            Message::new(ty).encode(Format::FlatBuffers, &mut Vec::new()).unwrap_err().to_string(),
            converter().convert(b"{}", &mut Vec::new()).unwrap_err().to_string(),
            converter().pipe(&b"{}"[..], Vec::new()).unwrap_err().to_string(),
        ];
        assert!(errors.iter().all(|error| error.contains("is no message or table")), "{errors:?}");
    }
    let (mut spot, mut probe) = (Message::new(&parts[0]), Message::new(&schema.root().unwrap()));
    spot.set("axes[1]", 5).unwrap();
    probe.set("spot", &spot).unwrap();
    assert_eq!(probe.get("spot").unwrap().unwrap().to_string(), "{axes: [0, 5, 0]}");
}

#[test]
fn each_part_is_lent_once_and_in_order() {
    let text = "syntax = 'proto3'; message N { int32 id = 1; N one = 2; repeated N list = 3; map<string, N> map = 4; }";
    let mut message = Message::new(&Schema::from_proto(text).unwrap().message("N").unwrap());
    let json = r#"{"id":1,"one":{"id":2,"one":{"id":9}},"list":[{"id":3},{"id":4}],"map":{"\"]":{"id":5}}}"#;
    message.decode(Format::Json, json.as_bytes()).unwrap();

    let mut seen = Vec::new();
    let changed = message.for_each_part(|mut part| {
        let Some(Value::Int(id)) = part.get("id")? else { panic!("{part:?}") };
        seen.push(id);
        if id == 2 { part.clear("one") } else { part.set("id", -id) }
    });
    let mut out = Vec::new();
    changed.and_then(|()| message.encode(Format::Json, &mut out)).unwrap();
    assert_eq!(seen, [1, 2, 3, 4, 5]);
    let expected = r#"{"id":-1,"one":{"id":2},"list":[{"id":-3},{"id":-4}],"map":{"\"]":{"id":-5}}}"#;
    assert_eq!(str::from_utf8(&out).unwrap(), expected);

    let endless = message.for_each_part(|mut part| part.set("one.id", 1)).unwrap_err();
    assert_eq!(endless.kind(), triwire_dynamic::ErrorKind::DepthLimit);
}
