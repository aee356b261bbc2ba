//! The words for what an input holds, and for how `convert` can read it.

use triwire_dynamic::{Encoding, Format, Framing};

use super::anatomy::WireFormat;
use super::content::Content;
use super::pasted::Layout;
use super::wrapper::Wrapper;
use crate::formats::{self, Flag};
use crate::words;

/// The words for a format that has a framing or a header.
pub fn describe(format: Format) -> String {
    let messages = if format.encoding() == Encoding::FlatBuffers { "FlatBuffers" } else { "Protobuf" };
    let framed = match format.framing() {
        None => messages.into(),
        Some(Framing::Le32) if format == Format::FlatBuffersStream => "size-prefixed FlatBuffers".into(),
        Some(Framing::Grpc) => format!("{messages} in gRPC frames"),
        Some(Framing::TfRecord) => format!("{messages} in TFRecords"),
        Some(Framing::Base64) => format!("{messages} in lines of Base64"),
        Some(Framing::Hex) => format!("{messages} in lines of hex"),
        Some(framing) => format!("a stream of {messages} with {} lengths", framing.name()),
    };
    match format.header() {
        None => framed,
        Some(_) if format.is_stream() => framed + ", with Confluent headers",
        Some(_) => framed + " after a Confluent header",
    }
}

/// How to read an input.
pub struct Recipe {
    /// What must be done to it first, in words.
    pub steps: Vec<String>,
    pub format: Format,
    pub ignores_trailing: bool,
}

impl Recipe {
    pub fn plain(format: Format) -> Self {
        Self { steps: Vec::new(), format, ignores_trailing: false }
    }

    /// `None` if `convert` has no such format.
    pub fn of(content: &Content) -> Option<Self> {
        let (wire_format, _) = content.format?;
        let mut recipe = Self::plain(wire_format.format()?);
        let mut wrappers = Vec::from_iter(content.wrappers.iter().map(|(wrapper, _)| wrapper));
        if content.newline > 0 && wire_format != WireFormat::FlatBuffers {
            // Frames that were decompressed have another size than they have in the file.
            let len = content.decoded.is_empty().then(|| (content.bytes.len() - content.newline) as u64);
            recipe.steps.push(without_newline(len));
        } else {
            recipe.ignores_trailing = content.newline > 0;
            recipe.absorb(&mut wrappers);
        }
        recipe.steps.splice(..0, wrappers.into_iter().map(undoing));
        Some(recipe)
    }

    /// Takes off the innermost wrappers that `convert` undoes itself.
    fn absorb(&mut self, wrappers: &mut Vec<&Wrapper>) {
        let mut is_text = self.format.is_text();
        if let Some(&&Wrapper::Spelled(framing, layout)) = wrappers.last() {
            let is_grpc_web = framing == Framing::Base64 && self.format.framing() == Some(Framing::Grpc);
            let is_record = !self.format.is_stream() && formats::is_binary(self.format);
            if !is_grpc_web && !is_record {
                return;
            }
            wrappers.pop();
            is_text = true;
            self.format = if is_record { self.format.framed(framing) } else { self.format };
            match layout {
                Layout::Embedded => self.steps.push(format!("put the {} {ALONE}", spelling(framing))),
                Layout::Broken if is_record => self.steps.push("join the lines with `tr -d '\\r\\n'`".into()),
                _ => {}
            }
        }
        if self.steps.is_empty() {
            wrappers.pop_if(|wrapper| is_text && **wrapper == Wrapper::Utf16);
            wrappers.pop_if(|wrapper| matches!(wrapper, Wrapper::Compressed(_)));
        }
    }

    /// All the flags that it takes.
    pub fn flags(&self) -> Vec<Flag> {
        formats::flags_for(self.format, false)
    }

    /// The steps, then the `flags` to pass, then those to leave out.
    pub fn words(&self, flags: &[Flag], left_out: &[&str]) -> String {
        let passed = self.arguments(flags);
        let pass = (!passed.is_empty()).then(|| format!("pass {}", passed.join(" ")));
        let leave_out = (!left_out.is_empty())
            .then(|| format!("leave out {}", words::list(left_out.iter().map(|&flag| flag.into()))));
        let parts = Vec::from_iter(self.steps.iter().cloned().chain(pass).chain(leave_out));
        match &parts[..] {
            [first @ .., last] if !first.is_empty() => format!("{}, and {last}", first.join(", ")),
            parts => parts.concat(),
        }
    }

    pub fn arguments(&self, flags: &[Flag]) -> Vec<String> {
        let named = flags.iter().flat_map(|(flag, value)| [flag.to_string(), value.clone()]);
        named.chain(self.ignores_trailing.then(|| "--ignore-trailing".into())).collect()
    }
}

const ALONE: &str = "alone on one line, with no name, quotes or escapes";

fn spelling(framing: Framing) -> &'static str {
    if framing == Framing::Hex { "hex" } else { "Base64" }
}

fn undoing(wrapper: &Wrapper) -> String {
    match wrapper {
        Wrapper::Compressed(method) => format!("unpack it with `{} -dc`", method.name()),
        Wrapper::Spelled(framing, _) => format!("decode the {}", spelling(*framing)),
        Wrapper::Utf16 => "save it as UTF-8".into(),
        Wrapper::Magic(mark) => format!("drop the prefix with `tail -c +{}`", mark.len() + 1),
    }
}

/// The step that leaves the `len` bytes before a newline.
pub fn without_newline(len: Option<u64>) -> String {
    len.map_or("drop the newline".into(), |len| format!("drop the newline with `head -c {len}`"))
}
