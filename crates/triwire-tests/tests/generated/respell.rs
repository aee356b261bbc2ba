//! Spells JSON as other writers would.

use crate::random::Random;

/// Values for keys that no schema has.
const STRAYS: [&str; 8] = [
    "null",
    "-0.5e3",
    "true",
    r#""\"é\u00e9\ud83d\ude00\n""#,
    "[]",
    "{}",
    r#"[{"a":1,"b":[2.5,{"a":"x"}]},{"b":false,"a":null}]"#,
    "123456789012345678901234567890123456789",
];

/// From the same space everywhere to space that never repeats.
const SPACES: [&[&str]; 4] =
    [&[""], &[" "], &["\n                                   "], &["", " ", "  ", "\t", "\r\n", "\n    "]];

/// `compact`, which is valid and has no space, with its members shuffled, with space, and perhaps with unknown ones.
pub fn respelled(mut compact: &[u8], random: &mut Random, has_unknown: bool) -> Vec<u8> {
    let (spaces, shuffles) = (random.pick(&SPACES), random.below(3) > 0);
    Respeller { random, spaces, shuffles, has_unknown }.value(&mut compact)
}

struct Respeller<'a> {
    random: &'a mut Random,
    spaces: &'a [&'a str],
    shuffles: bool,
    has_unknown: bool,
}

impl Respeller<'_> {
    /// Takes one value from the front, and puts space around it.
    fn value(&mut self, text: &mut &[u8]) -> Vec<u8> {
        let value = match text[0] {
            open @ (b'{' | b'[') => self.items(text, open),
            b'"' => {
                let mut len = 1;
                while text[len] != b'"' {
                    len += if text[len] == b'\\' { 2 } else { 1 };
                }
                text.split_off(..=len).unwrap().into()
            }
            _ => {
                let len = text.iter().position(|byte| b",]}".contains(byte)).unwrap_or(text.len());
                text.split_off(..len).unwrap().into()
            }
        };
        [self.random.pick(self.spaces).as_bytes(), &value, self.random.pick(self.spaces).as_bytes()].concat()
    }

    fn items(&mut self, text: &mut &[u8], open: u8) -> Vec<u8> {
        let (close, mut items) = (open + 2, Vec::new());
        while text.split_off_first() != Some(&close) {
            if text[0] == close {
                continue;
            }
            let mut item = self.value(text);
            if open == b'{' {
                item.extend(text.split_off_first());
                item.extend(self.value(text));
            }
            let is_moved = open == b'{' && self.shuffles;
            items.insert(if is_moved { self.random.below(items.len() + 1) } else { items.len() }, item);
        }
        while open == b'{' && self.has_unknown && self.random.below(3) == 0 {
            let keys = self.random.pick(&[2, 1 << 20]);
            let member = format!("\"stray{}\":{}", self.random.below(keys), self.random.pick(&STRAYS));
            items.insert(self.random.below(items.len() + 1), member.into());
        }
        [&[open], &items.join(&b',')[..], &[close]].concat()
    }
}

/// What `read` gives on a thread that has read nothing before.
pub fn unlearned<R: Send>(read: impl FnOnce() -> R + Send) -> R {
    std::thread::scope(|scope| scope.spawn(read).join().unwrap())
}
