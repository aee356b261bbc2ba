//! The lowerCamel spelling of a field's name, which is its key in ProtoJSON unless the schema gives another.

use alloc::string::String;
use alloc::vec;

/// Drops each underscore and capitalises what follows it. Nothing is lower-cased.
pub fn lower_camel(name: &str) -> String {
    lower_camel_in(name, &mut vec![0; name.len()]).expect("the result is no longer than the name").into()
}

/// As [`lower_camel`], in a constant or without allocating. It gives `None` if `name` is longer than `room`.
#[inline]
pub const fn lower_camel_in<'r>(name: &str, room: &'r mut [u8]) -> Option<&'r str> {
    let (name, mut at, mut len) = (name.as_bytes(), 0, 0);
    if name.len() > room.len() {
        return None;
    }
    while at < name.len() {
        room[len] = if at > 0 && name[at - 1] == b'_' { name[at].to_ascii_uppercase() } else { name[at] };
        len += (name[at] != b'_') as usize;
        at += 1;
    }
    match str::from_utf8(room.split_at(len).0) {
        Ok(key) => Some(key),
        Err(_) => None,
    }
}
