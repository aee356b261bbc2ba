//! Widens shapes until they hold the values of a sample.
//!
//! It reads the text once and builds no value. It can stop after any member or element, so the text may come in pieces.

use std::collections::HashSet;
use std::hash::BuildHasher;

use triwire::internal::json::{Reader, Text, exact, parse_float};
use triwire::internal::rules::json::choice;
use triwire::internal::rules::json::well_known::is_printed_timestamp;
use triwire::internal::simd::{Baseline, Cpu, Isa};
use triwire::internal::{Excerpt, Result};
use triwire::{Error, Limits, call, dispatch};

use super::shapes::{ObjectId, ShapeId, Shapes};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Sampler {
    pub shapes: Shapes,
    pub root: ShapeId,
    /// The values at the top level that have been read.
    pub values: u64,
    limits: Limits,
    is_exact: bool,
    /// The first `depth` are the arrays and objects that are open. The rest keep their allocations.
    levels: Vec<Level>,
    depth: usize,
    /// How many arrays and objects there have been.
    serial: u64,
    unescaped: Vec<u8>,
}

#[derive(Default)]
struct Level {
    /// `None` for an array.
    object: Option<ObjectId>,
    elements: ShapeId,
    serial: u64,
    /// The members or elements that have begun.
    count: u64,
    /// The position after the field of the latest member.
    next: usize,
    /// If the object is a map, the latest key, and the hashes of all so far.
    key: Vec<u8>,
    keys: HashSet<u64>,
}

/// A scalar, or the start of anything else.
enum Token {
    Null,
    Bool,
    Integer(i128),
    Float,
    String(Text),
    Array,
    Object,
}

impl Sampler {
    pub fn new(limits: Limits, is_exact: bool) -> Self {
        let mut shapes = Shapes::default();
        let (root, levels, unescaped) = (shapes.new_shape(), Vec::new(), Vec::new());
        Self { shapes, root, values: 0, limits, is_exact, levels, depth: 0, serial: 0, unescaped }
    }

    /// Reads one whole value.
    pub fn value(&mut self, text: &[u8]) -> Result<()> {
        let mut read = || {
            let mut input = self.reader(Baseline, text)?;
            loop {
                self.step(Baseline, &mut input).map_err(|error| self.in_path(error))?;
                if self.depth == 0 {
                    return input.end();
                }
            }
        };
        read().map_err(|error| error.in_text(text))
    }

    /// Reads on in a sequence of values, and returns how much of `text` it has used.
    pub fn piece(&mut self, text: &[u8], is_last: bool) -> Result<usize> {
        let len = if is_last { text.len() } else { whole_len(text) };
        let sampler = &mut *self;
        let read =
            dispatch!(padded Cpu::detect(), |isa| call!(isa => sampler.read_prefix(text, len, is_last)));
        read.map_err(|error| self.in_path(error).in_text(text).in_record(self.values + 1))
    }

    /// Reads in the first `len` bytes of `text`.
    #[inline(always)]
    fn read_prefix<I: Isa>(&mut self, isa: I, text: &[u8], len: usize, is_last: bool) -> Result<usize> {
        match self.reader(isa, &text[..len]) {
            Ok(input) => self.steps(isa, input, is_last),
            Err(error) => self.first_error(error, text),
        }
    }

    /// Reads the text before `error`, so that an earlier mistake is reported first. Otherwise returns
    /// `error`.
    #[cold]
    fn first_error(&mut self, error: Error, text: &[u8]) -> Result<usize> {
        let good = &text[..error.offset().unwrap_or(0) as usize];
        self.steps(Baseline, self.reader(Baseline, &good[..whole_len(good)])?, false).and(Err(error))
    }

    #[inline(always)]
    fn reader<'a, I: Isa>(&self, isa: I, text: &'a [u8]) -> Result<Reader<'a>> {
        Ok(Reader::new(isa, text, self.limits.check_size(text.len())?, false)?.plain(true, self.is_exact))
    }

    #[inline(always)]
    fn steps<I: Isa>(&mut self, isa: I, mut input: Reader<'_>, is_last: bool) -> Result<usize> {
        let text = input.buffer();
        loop {
            input.peek();
            let taken = input.position() as usize;
            if self.depth == 0 && text[taken..].starts_with(BYTE_ORDER_MARK) {
                input.seek((taken + BYTE_ORDER_MARK.len()) as u32);
            } else if self.depth == 0 && taken == text.len() {
                return Ok(taken);
            } else if let Err(error) = self.step(isa, &mut input) {
                return if !is_last && is_cut_short(text, &error) { Ok(taken) } else { Err(error) };
            }
        }
    }

    /// Reads a token with the key and the punctuation before it, or a closing bracket. If the text ends before
    /// that does, nothing changes.
    #[inline(always)]
    fn step<I: Isa>(&mut self, isa: I, input: &mut Reader<'_>) -> Result<()> {
        self.unescaped.clear();
        let Some(top) = self.depth.checked_sub(1) else {
            let token = self.token(isa, input)?;
            self.absorb(self.root, token, input);
            return Ok(());
        };
        let Level { object, elements, count, .. } = self.levels[top];
        let (shape, token) = match object {
            None if input.next_element(if count == 0 { b'[' } else { b',' })? => {
                (elements, self.token(isa, input).map_err(|error| error.in_element(count))?)
            }
            Some(object) if input.next_member(if count == 0 { b'{' } else { b',' })? => {
                let (at, key) = (input.position(), input.key(isa, &mut self.unescaped)?);
                let (token, unescaped) = (self.token(isa, input), std::mem::take(&mut self.unescaped));
                let key = key.window(input.buffer(), &unescaped).bytes();
                let token = token.map_err(|error| error.in_field(&Excerpt(key).to_string()))?;
                let shape = self.member(top, object, key).map_err(|error| error.at(at))?;
                self.unescaped = unescaped;
                (shape, token)
            }
            _ => {
                object.into_iter().for_each(|object| self.shapes[object].members += count);
                self.depth = top;
                self.values += u64::from(top == 0);
                return Ok(());
            }
        };
        self.levels[top].count += 1;
        self.absorb(shape, token, input);
        Ok(())
    }

    /// Reads a scalar. An opening bracket is only looked at, and the next step consumes it.
    #[inline(always)]
    fn token<I: Isa>(&mut self, isa: I, input: &mut Reader<'_>) -> Result<Token> {
        // Python puts one space after each colon, which is not worth a call.
        input.seek(input.position() + u32::from(input.quick_peek() == b' '));
        match input.peek() {
            // A level of messages may take an array and an object.
            b'{' | b'[' if self.depth / 2 >= self.limits.levels() as usize => {
                Err(self.limits.too_deep().at(input.position()))
            }
            b'{' => Ok(Token::Object),
            b'[' => Ok(Token::Array),
            b'"' => input.string(isa, &mut self.unescaped).map(Token::String),
            b't' | b'f' => input.bool().map(|_| Token::Bool),
            b'0'..=b'9' | b'-' => match quick_number(isa, input) {
                Some(token) => Ok(token),
                None => self.number(input),
            },
            _ if input.eat_null() => Ok(Token::Null),
            _ => self.number(input),
        }
    }

    fn number(&self, input: &mut Reader<'_>) -> Result<Token> {
        let (start, word) = (*input, input.word().window(input.buffer(), &[]).bytes());
        if let Some(value) =
            choice::integer(word).filter(|it| (i64::MIN.into()..=u64::MAX.into()).contains(it))
        {
            return Ok(Token::Integer(value));
        }
        let cause = match parse_float::<f64>(word, false).ok_or_else(|| start.unexpected("a value"))? {
            // `NaN`, `Infinity` and `-Infinity`, which Python writes.
            _ if !word.iter().any(u8::is_ascii_digit) => return Ok(Token::Float),
            float if !float.is_finite() => "is too large for a double: put it in quotes".into(),
            float if self.is_exact && !exact::is_double(word, float) => {
                format!(
                    "would be rounded to the double {float:?}: put it in quotes, or allow that with --round"
                )
            }
            _ => return Ok(Token::Float),
        };
        Err(Error::invalid(format_args!("{} {cause}", Excerpt(word))).at(start.position()))
    }

    /// The shape for the value of `key`.
    #[inline(always)]
    fn member(&mut self, top: usize, object: ObjectId, key: &[u8]) -> Result<ShapeId> {
        /// Keys mostly come in the order in which they first came, with a few left out.
        const LOOKAHEAD: usize = 4;
        let level = &mut self.levels[top];
        let expected = self.shapes[object].fields.iter().enumerate().skip(level.next).take(LOOKAHEAD);
        let shape = match { expected }.find(|(_, (name, _))| name.as_bytes() == key) {
            Some((position, &(_, shape))) => {
                level.next = position + 1;
                shape
            }
            None => self.any_member(top, object, key)?,
        };
        let (level, is_map) = (&mut self.levels[top], self.shapes[object].map.is_some());
        let is_new = match is_map {
            true => level.keys.insert(level.keys.hasher().hash_one(key)),
            false => std::mem::replace(&mut self.shapes[shape].last_in, level.serial) != level.serial,
        };
        if is_new {
            Ok(shape)
        } else {
            Err(Error::invalid(format_args!("the key \"{}\" is given twice", Excerpt(key))))
        }
    }

    fn any_member(&mut self, top: usize, id: ObjectId, key: &[u8]) -> Result<ShapeId> {
        let (level, object, name) = (&mut self.levels[top], &self.shapes[id], String::from_utf8_lossy(key));
        if object.map.is_none() {
            if let Some(position) = object.position(&name) {
                level.next = position + 1;
                return Ok(object.fields[position].1);
            }
            if !object.has_room_for(&name) {
                // The object is about to become a map, which needs the keys so far to notice a repeated one.
                for (name, _) in object.fields.iter().filter(|it| self.shapes[it.1].last_in == level.serial) {
                    level.keys.insert(level.keys.hasher().hash_one(name.as_bytes()));
                }
            }
        }
        level.next = object.fields.len() + 1;
        key.clone_into(&mut level.key);
        let shape = self.shapes.member(id, &name);
        self.shapes.check_size().map(|()| shape)
    }

    #[inline(always)]
    fn absorb(&mut self, id: ShapeId, token: Token, input: &Reader<'_>) {
        let shape = &mut self.shapes[id];
        match token {
            Token::Null => shape.null = true,
            Token::Bool => shape.bool = true,
            Token::Integer(value) => shape.add_integers((value, value)),
            Token::Float => shape.float = true,
            Token::String(_) if shape.string => {}
            Token::String(text) => {
                shape.time = is_printed_timestamp(text.window(input.buffer(), &self.unescaped).bytes());
                shape.string = !shape.time;
            }
            Token::Array => {
                let elements = self.shapes.elements(id);
                return self.enter(None, elements);
            }
            Token::Object => {
                let object = self.shapes.object(id);
                self.shapes[object].instances += 1;
                return self.enter(Some(object), id);
            }
        }
        self.values += u64::from(self.depth == 0);
    }

    fn enter(&mut self, object: Option<ObjectId>, elements: ShapeId) {
        if self.depth == self.levels.len() {
            self.levels.push(Level::default());
        }
        let level = &mut self.levels[self.depth];
        (self.depth, self.serial) = (self.depth + 1, self.serial + 1);
        (level.object, level.elements, level.serial, level.count, level.next) =
            (object, elements, self.serial, 0, 0);
        // Clearing a set takes time in proportion to its capacity, so that must not stay large after one
        // large map.
        level.keys.shrink_to(2 * level.keys.len());
        level.keys.clear();
    }

    /// Adds the path of the innermost array or object that is open.
    fn in_path(&self, error: Error) -> Error {
        self.levels[..self.depth.saturating_sub(1)].iter().rev().fold(error, |error, level| {
            let Some(object) = level.object else { return error.in_element(level.count - 1) };
            let field = self.shapes[object].fields.get(level.next - 1);
            error.in_field(&Excerpt(field.map_or(&level.key[..], |(name, _)| name.as_bytes())).to_string())
        })
    }
}

/// How much of `text` lies before a cut that splits no word, character or escape.
fn whole_len(text: &[u8]) -> usize {
    text.iter().rposition(|byte| b" \n,]}".contains(byte)).map_or(0, |at| at + 1)
}

/// Whether more text may cure the error: it lies at the end, or at a string that does not end.
fn is_cut_short(text: &[u8], error: &Error) -> bool {
    let mut is_escaped = false;
    match &text[error.offset().unwrap_or(0) as usize..] {
        [b'"', content @ ..] => content.iter().all(|&byte| {
            let was_escaped = is_escaped;
            is_escaped = !was_escaped && byte == b'\\';
            was_escaped || byte != b'"'
        }),
        rest => rest.is_empty(),
    }
}

/// Reads a number in one of the usual forms. Otherwise it takes nothing.
#[inline(always)]
fn quick_number<I: Isa>(isa: I, input: &mut Reader<'_>) -> Option<Token> {
    if let Some(value) = input.quick_integer(isa, 0, u64::MAX) {
        return Some(Token::Integer(value.into()));
    }
    let mut rest = *input;
    rest.quick_float::<_, f64>(isa)?;
    let has_point = input.buffer()[input.position() as usize..rest.position() as usize].contains(&b'.');
    has_point.then(|| {
        *input = rest;
        Token::Float
    })
}
