//! The keyword arguments of a type.

use magnus::prelude::*;
use magnus::r_hash::ForEach;
use magnus::{Error, RArray, RHash, Ruby, Symbol, Value};
use triwire_dynamic::{Format, JsonStyle, Limits, MessageType, Options};

use crate::vm;

pub const FORMATS: [(&str, Format); 4] = [
    ("protobuf", Format::Protobuf),
    ("flatbuffers", Format::FlatBuffers),
    ("json", Format::Json),
    ("text", Format::Text),
];
const STYLES: [(&str, JsonStyle); 3] =
    [("proto", JsonStyle::Proto), ("flatc", JsonStyle::Flatc), ("plain", JsonStyle::Plain)];
const KEYS: [(&str, bool); 2] = [("symbol", false), ("string", true)];

#[derive(Clone, Copy)]
pub struct Settings {
    pub format: Format,
    pub style: JsonStyle,
    /// The options of JSON beside its style.
    json: Options,
    pub string_keys: bool,
    pub defaults: bool,
    pub ignore_unknown: bool,
    pub limits: Limits,
}

impl Settings {
    pub fn new(ruby: &Ruby, ty: &MessageType, options: RHash) -> Result<Self, Error> {
        let mut settings = Self {
            format: ty.own_format(),
            style: ty.json_style(),
            json: Options::new(),
            string_keys: false,
            defaults: false,
            ignore_unknown: false,
            limits: Limits::new(),
        };
        options.foreach(|key: Value, value: Value| {
            settings.set(ruby, ty, key, value).map(|()| ForEach::Continue)
        })?;
        Ok(settings)
    }

    fn set(&mut self, ruby: &Ruby, ty: &MessageType, key: Value, value: Value) -> Result<(), Error> {
        let (name, limits) = (&vm::describe(key)?, self.limits);
        let count = || {
            let count = vm::integer(value).filter(|&count| count >= 0);
            count
                .map(|count| count.min(i32::MAX.into()) as u32)
                .ok_or_else(|| wrong(ruby, name, "an Integer from 0", value))
        };
        match name.as_str() {
            ":format" => self.format = choose(ruby, name, &FORMATS, value)?,
            ":json_style" => self.style = choose(ruby, name, &STYLES, value)?,
            ":json_defaults" => self.json = self.json.defaults(value.to_bool()),
            ":enum_numbers" => self.json = self.json.enum_numbers(value.to_bool()),
            ":pretty" => self.json = self.json.pretty(value.to_bool()),
            ":hex" => {
                let with_hex = self.json.hex(ty, field_names(ruby, name, value)?);
                self.json =
                    with_hex.map_err(|error| Error::new(ruby.exception_arg_error(), error.to_string()))?;
            }
            ":keys" => self.string_keys = choose(ruby, name, &KEYS, value)?,
            ":defaults" => self.defaults = value.to_bool(),
            ":ignore_unknown" => self.ignore_unknown = value.to_bool(),
            ":max_depth" => self.limits = limits.max_depth(count()?),
            ":max_table_depth" => self.limits = limits.max_table_depth(count()?),
            ":max_size" => self.limits = limits.max_size(count()? as _),
            ":max_expansion" => self.limits = limits.max_expansion(count()?),
            _ => return Err(Error::new(ruby.exception_arg_error(), format!("unknown keyword: {name}"))),
        }
        Ok(())
    }

    pub fn options(&self) -> Options {
        self.json.json_style(self.style).ignore_unknown(self.ignore_unknown).limits(self.limits)
    }
}

/// The choice that a symbol names.
pub fn choose<T: Copy>(ruby: &Ruby, name: &str, choices: &[(&str, T)], value: Value) -> Result<T, Error> {
    let found = vm::position(value, choices.iter().map(|choice| choice.0));
    found.map(|index| choices[index].1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| format!(":{}", choice.0)).collect();
        wrong(ruby, name, &format!("one of {}", names.join(", ")), value)
    })
}

fn field_names(ruby: &Ruby, name: &str, value: Value) -> Result<Vec<String>, Error> {
    let refusal = |value| wrong(ruby, name, "an Array of Symbols or Strings", value);
    let text = |element: Value| match Symbol::from_value(element) {
        Some(symbol) => symbol.name().map(String::from),
        None => String::try_convert(element).map_err(|_| refusal(element)),
    };
    RArray::from_value(value).ok_or_else(|| refusal(value))?.into_iter().map(text).collect()
}

fn wrong(ruby: &Ruby, name: &str, expected: &str, value: Value) -> Error {
    match vm::describe(value) {
        Ok(found) => {
            Error::new(ruby.exception_arg_error(), format!("{name} must be {expected}, not {found}"))
        }
        Err(error) => error,
    }
}
