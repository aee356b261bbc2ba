//! Writes the equivalent `.fbs` of a `.proto`. What only the `.proto` can say is said in comments.

mod contents;
mod gaps;
mod names;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

pub use self::gaps::Gap;
use self::names::{Name, Names};
use super::literals;
use super::names::{VARIANTS, join};
use super::original::Original;
use super::text::Text;
use crate::Error;
use crate::mapping::{
    Constant, Declared, Definition, Field, Kind, Message, Number, OVERFLOW_NAME, OVERFLOW_SLOT, Place,
    Presence, Scalar, Style, WRAPPED_BYTES_NAME,
};

const GAPS_ON_A_LINE: usize = 3;

/// By the full name of their table in the `.fbs`, and in order.
pub type Gaps = HashMap<String, Vec<Gap>>;

pub fn write(schema: &Original, gaps: Option<&mut Gaps>) -> Result<String, Error> {
    let package = schema.mapping.inputs.last().map_or("", |&input| &schema.mapping.files[input].package);
    let home = names::namespace(package);
    let definitions = contents::definitions(schema, &home);
    gaps::check_count(schema, &definitions)?;
    let names = &Names::new(schema.mapping, &definitions, &home);
    let mut writer = Writer { schema, names, text: Text::default(), namespace: "", gaps };
    writer
        .text
        .line(format!("// The FlatBuffers of {}, as triwire reads and writes them.", schema.input_names()));

    let wraps_bytes = |&definition: &Definition| match definition {
        Definition::Message(index) => schema.mapping.messages[index].fields.iter().any(is_wrapped),
        _ => false,
    };
    let mut needs_wrapper = definitions.iter().any(wraps_bytes);
    for &definition in &definitions {
        let name = names.of(definition);
        // The wrapper is the first table, so that nothing refers to it before it is defined.
        if !matches!(definition, Definition::Enum(_)) && std::mem::take(&mut needs_wrapper) {
            writer.wrapper();
        }
        writer.start(name);
        match definition {
            Definition::Enum(index) => writer.enumeration(index),
            Definition::Message(index) => writer.table(index),
            Definition::Service(index) => writer.service(index),
        }
    }
    if let [root] = schema.mapping.natural_roots()[..] {
        writer.text.paragraph();
        writer.text.line(format!("root_type {};", writer.spell(Definition::Message(root))));
    } else if writer.namespace.is_empty() && definitions.iter().all(|it| matches!(it, Definition::Service(_)))
    {
        // flatc refuses a file that has only comments.
        writer.declare_namespace(&home);
    }
    Ok(writer.text.finish())
}

fn is_wrapped(field: &Field) -> bool {
    matches!(field.kind, Kind::Bytes(_)) && field.is_repeated() && field.place != Place::Overflow
}

struct Writer<'a> {
    schema: &'a Original<'a>,
    names: &'a Names,
    text: Text,
    /// The namespace in force.
    namespace: &'a str,
    /// If this is set, unused slots are collected here and not written to the text.
    gaps: Option<&'a mut Gaps>,
}

impl<'a> Writer<'a> {
    fn start(&mut self, name: &'a Name) {
        if name.namespace != self.namespace {
            self.declare_namespace(&name.namespace);
        }
        self.text.paragraph();
    }

    fn declare_namespace(&mut self, namespace: &'a str) {
        self.namespace = namespace;
        self.text.paragraph();
        self.text.line(format!("{};", format!("namespace {namespace}").trim_end()));
    }

    fn spell(&self, definition: Definition) -> String {
        self.names.spell(self.names.of(definition), self.namespace)
    }

    /// flatc copies a `///` comment into generated code unescaped, where some text would break it.
    fn comment(&mut self, indent: &str, item: &Declared) {
        let comment = self.schema.comment(item);
        let is_harmless = !["/*", "*/", "\\"].iter().any(|mark| comment.contains(mark));
        self.text.comment(&format!("{indent}{}", if is_harmless { "///" } else { "//" }), &comment);
    }

    fn open(&mut self, definition: Definition, keyword: &str, suffix: &str) {
        let (mapping, name) = (self.schema.mapping, &self.names.of(definition).bare);
        let item = mapping.declared(definition);
        let mut notes = Vec::from_iter(deprecation(item));
        if *name != names::flattened(mapping, definition).bare {
            notes.push(format!("{} in the .proto", mapping.full_name(definition)));
        }
        self.comment("", item);
        self.text.noted(format!("{keyword} {name}{suffix} {{"), &notes);
    }

    fn wrapper(&mut self) {
        let name = &self.names.wrapper;
        self.start(name);
        self.text.line("/// One element of `repeated bytes`, since vectors cannot nest.");
        self.text.line(format!("table {} {{", name.bare));
        self.text.line(format!("  {WRAPPED_BYTES_NAME}:[ubyte];"));
        self.text.close();
    }

    fn enumeration(&mut self, index: usize) {
        let declared = &self.schema.mapping.enums[index];
        self.open(Definition::Enum(index), "enum", &format!(" : {}", scalar_name(declared.scalar)));
        for value in &declared.values {
            let (name, word, item) = (value.name(), value.word, &value.declared);
            let number = literals::number(declared.scalar, word);
            // flatc refuses some aliases, and for the rest it generates code that does not compile.
            if let Some(first) = self.schema.value_name(index, word).filter(|&first| first != name) {
                self.text.comment("  //", &self.schema.comment(item));
                self.text.line(format!("  // {name} = {number} is another name for {first}."));
                continue;
            }
            // A value cannot be called `null`, which as a default means to flatc that a field is optional.
            let is_free = |it: &str| {
                it != "null" && (it == name || declared.values.iter().all(|value| value.name() != it))
            };
            self.comment("  ", item);
            let line = format!("  {} = {number},", VARIANTS.first(name, is_free));
            self.text.noted(line, deprecation(item).as_slice());
        }
        self.text.close();
    }

    fn table(&mut self, index: usize) {
        let message = &self.schema.mapping.messages[index];
        self.open(Definition::Message(index), "table", "");
        let taken: HashSet<_> = message.fields.iter().map(|field| field.json_name(Style::Flatc)).collect();
        let mut oneofs_seen = HashSet::new();
        let mut next = 0;
        for (position, field) in message.fields.iter().enumerate() {
            let slot = gaps::slot(field);
            self.gaps(index, next..slot, &taken);
            if let Some(oneof) = field.oneof.filter(|&oneof| oneofs_seen.insert(oneof)) {
                self.oneof_comment(&message.oneofs[oneof]);
            }
            if slot < OVERFLOW_SLOT {
                self.field(message, position);
            } else {
                if next <= slot {
                    self.text.line("  /// The Protobuf encoding of the fields whose numbers are above 1023.");
                    self.text.line(format!("  {OVERFLOW_NAME}:[ubyte];"));
                }
                self.text.comment("  //  ", &self.schema.comment(&field.declared));
                let line = format!("  //   {} = {}", field.name, field.number.unwrap_or_default());
                self.text.noted(line, &self.notes(message, field));
            }
            next = slot + 1;
        }
        self.text.close();
    }

    /// It is not `///`, which flatc would take for the documentation of the next field.
    fn oneof_comment(&mut self, oneof: &Declared) {
        let comment = self.schema.comment(oneof);
        if !comment.is_empty() {
            self.text.comment("  //", &format!("oneof {}: {comment}", oneof.name));
        }
    }

    /// Fills unused slots. Old data may hold a removed field there, and a `ubyte` never reads past its end.
    fn gaps(&mut self, table: usize, slots: Range<u16>, taken: &HashSet<&str>) {
        let is_free = |name: &str| !taken.contains(name) && !self.names.is_a_definition(name);
        let gaps = Gap::all(slots, is_free);
        if let Some(all) = &mut self.gaps {
            let Name { namespace, bare, .. } = self.names.of(Definition::Message(table));
            return all.entry(join(namespace, bare)).or_default().extend(gaps);
        }
        let fields: Vec<_> = gaps.map(|gap| format!("{}:ubyte (deprecated);", gap.name())).collect();
        fields.chunks(GAPS_ON_A_LINE).for_each(|fields| self.text.line(format!("  {}", fields.join(" "))));
    }

    fn field(&mut self, message: &Message, position: usize) {
        let field = &message.fields[position];
        let element = match field.kind {
            Kind::Number(Number { enumeration: Some(index), .. }) => self.spell(Definition::Enum(index)),
            Kind::Number(number) => scalar_name(number.scalar).into(),
            Kind::String { .. } => "string".into(),
            Kind::Bytes(_) if is_wrapped(field) => self.names.spell(&self.names.wrapper, self.namespace),
            Kind::Bytes(_) => "[ubyte]".into(),
            Kind::Message { index, .. } => self.spell(Definition::Message(index)),
        };
        let is_key = message.key == Some(position);
        let ty = match field.kind {
            _ if field.is_repeated() => format!("[{element}]"),
            // flatc's Java does not compile with a bool as `key`. An optional field, like a key, is stored
            // even if false.
            Kind::Number(Number { scalar: Scalar::Bool, .. }) if is_key => format!("{element} = null"),
            _ if is_key => format!("{element} (key)"),
            Kind::Number(_) if field.presence != Presence::Implicit => format!("{element} = null"),
            Kind::Number(Number { scalar, default: word @ 1.., .. }) => {
                format!("{element} = {}", literals::number(scalar, word))
            }
            _ => element,
        };
        self.comment("  ", &field.declared);
        let line = format!("  {}:{ty};", field.json_name(Style::Flatc));
        self.text.noted(line, &self.notes(message, field));
    }

    fn notes(&self, message: &Message, field: &Field) -> Vec<String> {
        let default = field.default.as_ref().map(|constant| match (constant, &field.kind) {
            (Constant::Text(text), _) => literals::string(text),
            (_, Kind::Number(number)) => {
                let name = number.enumeration.and_then(|index| self.schema.value_name(index, number.default));
                name.map_or_else(|| literals::number(number.scalar, number.default), String::from)
            }
            _ => "empty".into(),
        });
        let is_renamed = field.place != Place::Overflow && field.name != field.json_name(Style::Flatc);
        let notes = [
            is_renamed.then(|| format!("{} in the .proto", field.name)),
            (field.presence == Presence::Required).then(|| "required".into()),
            field.oneof.map(|index| format!("oneof {}", message.oneofs[index].name)),
            default.map(|default| format!("default {default}")),
            deprecation(&field.declared),
        ];
        notes.into_iter().flatten().collect()
    }

    fn service(&mut self, index: usize) {
        let service = &self.schema.mapping.services[index];
        if service.methods.is_empty() {
            self.text.comment("//", &self.schema.comment(&service.declared));
            self.text.line(format!(
                "// The service {} has no methods, which flatc refuses.",
                service.declared.name
            ));
            return;
        }
        self.open(Definition::Service(index), "rpc_service", "");
        for method in &service.methods {
            let streaming = match (method.client_streams, method.server_streams) {
                (false, false) => "",
                (true, false) => r#" (streaming: "client")"#,
                (false, true) => r#" (streaming: "server")"#,
                (true, true) => r#" (streaming: "bidi")"#,
            };
            let [request, response] =
                [method.request, method.response].map(|ty| self.spell(Definition::Message(ty)));
            self.comment("  ", &method.declared);
            let line = format!("  {}({request}):{response}{streaming};", method.declared.name);
            self.text.noted(line, deprecation(&method.declared).as_slice());
        }
        self.text.close();
    }
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::I8 => "byte",
        Scalar::U8 => "ubyte",
        Scalar::I16 => "short",
        Scalar::U16 => "ushort",
        Scalar::I32 => "int",
        Scalar::U32 => "uint",
        Scalar::I64 => "long",
        Scalar::U64 => "ulong",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    }
}

/// Deprecation becomes a comment, because flatc generates no code for a `deprecated` field, and protoc does.
fn deprecation(item: &Declared) -> Option<String> {
    item.deprecated.then(|| "deprecated".into())
}
