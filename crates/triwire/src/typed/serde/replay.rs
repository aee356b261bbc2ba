//! Shows a serializer the JSON that our own writer has made.

use alloc::vec::Vec;
use core::cell::Cell;
use core::mem;

use serde::ser::{Error as _, Serialize, SerializeMap, SerializeSeq, Serializer};

use crate::Excerpt;
use crate::internal::json::{Reader, parse_float};
use crate::internal::simd::Baseline;

pub fn replay<S: Serializer>(text: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    Next(&Cell::new(Reader::unchecked(text, text.len() as u32, false))).serialize(serializer)
}

/// The value at the reader's position. Serializing it moves the reader past it.
struct Next<'c, 'a>(&'c Cell<Reader<'a>>);

impl<'a> Next<'_, 'a> {
    fn step<T, S: Serializer>(
        &self,
        step: impl FnOnce(&mut Reader<'a>) -> crate::Result<T>,
    ) -> Result<T, S::Error> {
        let mut input = self.0.get();
        let result = step(&mut input);
        self.0.set(input);
        result.map_err(S::Error::custom)
    }
}

impl Serialize for Next<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (text, mut unescaped) = (self.0.get().buffer(), Vec::new());
        let utf8 = |text| str::from_utf8(text).map_err(S::Error::custom);
        match self.step::<_, S>(|input| Ok(input.peek()))? {
            mut separator @ b'{' => {
                let mut map = serializer.serialize_map(None)?;
                while self.step::<_, S>(|input| input.next_member(mem::replace(&mut separator, b',')))? {
                    unescaped.clear();
                    let key = self.step::<_, S>(|input| input.key(Baseline, &mut unescaped))?;
                    let key =
                        str::from_utf8(key.window(text, &unescaped).bytes()).map_err(S::Error::custom)?;
                    map.serialize_entry(key, &Next(self.0))?;
                }
                map.end()
            }
            mut separator @ b'[' => {
                let mut seq = serializer.serialize_seq(None)?;
                while self.step::<_, S>(|input| input.next_element(mem::replace(&mut separator, b',')))? {
                    seq.serialize_element(&Next(self.0))?;
                }
                seq.end()
            }
            b'"' => {
                let string = self.step::<_, S>(|input| input.string(Baseline, &mut unescaped))?;
                serializer.serialize_str(utf8(string.window(text, &unescaped).bytes())?)
            }
            _ => word(
                utf8(self.step::<_, S>(|input| Ok(input.word()))?.window(text, &[]).bytes())?,
                serializer,
            ),
        }
    }
}

fn word<S: Serializer>(word: &str, serializer: S) -> Result<S::Ok, S::Error> {
    match (word, word.parse(), word.parse()) {
        ("null", ..) => serializer.serialize_unit(),
        ("true" | "false", ..) => serializer.serialize_bool(word == "true"),
        (_, Ok(unsigned), _) => serializer.serialize_u64(unsigned),
        (_, _, Ok(signed)) => serializer.serialize_i64(signed),
        // serde_json would write null for the bare NaN of the `plain` style.
        _ => match parse_float(word.as_bytes(), false).filter(|number: &f64| number.is_finite()) {
            Some(number) => serializer.serialize_f64(number),
            None => Err(S::Error::custom(format_args!("JSON has no number {}", Excerpt(word.as_bytes())))),
        },
    }
}
