//! The values of options and attributes.

use std::fmt;
use std::sync::LazyLock;

use triwire_schema::mapping::Options;

use crate::compiled::CompiledPlan;
use crate::{Error, Format, Message, Schema, Value};

/// The options that a declaration of a `.proto` sets, or the attributes that one of a `.fbs` has.
///
/// A custom option goes by its full name, such as `acme.sensitive`, and a standard one by its own, such as
/// `debug_redact`. Its value has the type that the option declares, which may be a message or a list. The value of an
/// attribute is a string, as in flatc's reflection: a number is its digits, and no value is `"0"`.
///
/// ```
/// use triwire_dynamic::{Schema, Value};
///
/// let schema = Schema::from_fbs(r#"attribute unit; attribute secret; table Probe { depth: int (unit: "m", secret); }"#)?;
/// let options = schema.root()?.field("depth").unwrap().options()?;
///
/// assert!(options.contains("secret"));
/// assert!(matches!(options.get("unit"), Some(Value::String("m"))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct OptionValues {
    message: Option<Message>,
    attributes: Box<[(String, String)]>,
}

impl OptionValues {
    /// For a declaration in the `file` at this position.
    pub(super) fn read(plan: &CompiledPlan, file: usize, options: &Options) -> Result<Self, Error> {
        /// Standard options need no import.
        static STANDARD: LazyLock<Schema> = LazyLock::new(|| {
            Schema::from_proto(r#"syntax = "proto2"; import "google/protobuf/descriptor.proto";"#)
                .expect("it is built in")
        });
        Ok(match options {
            Options::None => Self::default(),
            Options::Attributes(attributes) => Self { message: None, attributes: attributes.clone() },
            Options::Encoded { ty, bytes } => {
                let own = plan.options_type(ty, file).map(|index| plan.ty(index));
                let mut message =
                    Message::new(&own.unwrap_or_else(|| STANDARD.message(ty).expect("it is built in")));
                message.decode(Format::Protobuf, bytes)?;
                Self { message: Some(message), ..Self::default() }
            }
        })
    }

    /// The value of the option, if it is set.
    pub fn get(&self, name: &str) -> Option<Value<'_>> {
        self.iter().find(|&(other, _)| other == name).map(|(_, value)| value)
    }

    /// Whether the option is set, even if to `false`.
    pub fn contains(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The names and values of all that are set.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Value<'_>)> {
        let options = self.message.iter().flat_map(Message::fields);
        let options = options.map(|(name, value)| (name.trim_matches(['[', ']']), value));
        options.chain(self.attributes.iter().map(|(name, value)| (&**name, Value::String(value))))
    }
}

impl fmt::Debug for OptionValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
