//! Mends the code that pb-rs generates, where quick-protobuf could not otherwise take part.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

/// It reads a list of numbers only packed, and skips the short ones that Go writes unpacked.
const PPROF: &[(&str, &str)] = &[
    (
        "Ok(10) => msg.location_id =",
        "Ok(8) => msg.location_id.push(r.read_uint64(bytes)?), Ok(10) => msg.location_id =",
    ),
    ("Ok(18) => msg.value =", "Ok(16) => msg.value.push(r.read_int64(bytes)?), Ok(18) => msg.value ="),
];

/// It has no groups, so it was given field 10 as a message. The tags 83 and 84 now take the place of 82 and the length.
const MESSAGE2: &[(&str, &str)] = &[
    (
        "Ok(82) => msg.group1.push(r.read_message::<GoogleMessage2Group1>(bytes)?),",
        "Ok(83) => msg.group1.push(MessageRead::from_reader(r, bytes)?),",
    ),
    ("Ok(93) => msg.field11 =", "Ok(84) => break, Ok(93) => msg.field11 ="),
    (
        "self.group1.iter().map(|s| 1 + sizeof_len((s).get_size()))",
        "self.group1.iter().map(|s| 2 + s.get_size())",
    ),
    (
        "w.write_with_tag(82, |w| w.write_message(s))?;",
        "w.write_with_tag(83, |w| s.write_message(w))?; w.write_tag(84)?;",
    ),
];

/// Rewrites a data set's `quick_borrowed.rs` and `quick_owned.rs`.
pub fn mend(set: &str, out: &Path) -> Result<()> {
    let edits = match set {
        "pprof" => PPROF,
        "message2" => MESSAGE2,
        _ => &[],
    };
    for (file, is_owned) in [("quick_borrowed.rs", false), ("quick_owned.rs", true)] {
        let mut code = fs::read_to_string(out.join(file))?;
        if is_owned {
            // It gives an owned message a lifetime that it has not declared, if it holds packed floats.
            code = code.replace("<'a>>", ">");
        }
        for (old, new) in edits {
            ensure!(code.matches(old).count() == 1, "{file} does not have `{old}` just once");
            code = code.replace(old, new);
        }
        fs::write(out.join(file), code)?;
    }
    Ok(())
}
