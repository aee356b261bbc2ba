//! Lists the pieces of the input in the order of their bytes: all of them, or a summary of bounded size.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use triwire::Error;

use super::describe::shortened;
use super::piece::{Part, PathPart, Piece, Sink};
use super::{Share, Specimen, Tally, WireFormat};

/// A summary shows this many elements of each list, and this many records of a stream.
const SHOWN_ELEMENTS: u64 = 2;
/// A summary also shows this many rows that lead up to the damage.
const ROWS_BEFORE_DAMAGE: usize = 12;

/// What one input consists of.
#[derive(Default)]
pub struct Map {
    /// They do not overlap. Unless the map is a summary, there is no gap between them.
    pub rows: Vec<Row>,
    /// The bytes by field. They cover all the input, even in a summary.
    pub shares: Vec<Share>,
    /// The records of a stream, with one that is damaged.
    pub records: u64,
    /// The first fault.
    pub damage: Option<Error>,
}

/// One piece of the input, with any punctuation after it. Its strings may hold any character.
#[derive(Clone, Debug)]
pub struct Row {
    /// Its bytes.
    pub range: Range<usize>,
    /// How many of the first are a tag, a length or a key.
    pub head: usize,
    /// In a stream, from 1.
    pub record: Option<u64>,
    /// With indices. A very long one lacks its middle.
    pub path: String,
    /// What the bytes are.
    pub part: Part,
    /// A text or a key itself, and anything else in words.
    pub value: String,
    /// No schema says so, and the bytes could be read otherwise.
    pub is_guess: bool,
}

impl Map {
    /// It is a summary if it would have over `most_rows`. `verdict` is a fault that a reader has found, which
    /// stands for the damage if the walk finds none.
    pub fn new(
        specimen: Specimen<'_>,
        encoding: WireFormat,
        most_rows: usize,
        verdict: Option<Error>,
    ) -> Self {
        let mut census = Census::default();
        let damage = specimen.walk(encoding, &mut census).err().or(verdict);
        let mut lister = Lister {
            most_rows,
            is_summary: census.rows > most_rows,
            damage: damage.as_ref().and_then(Error::offset),
            ..Lister::default()
        };
        // The second walk meets the same damage as the first, so its error adds nothing.
        let _ = specimen.walk(encoding, &mut lister);
        lister.before_damage.append(&mut lister.rows);
        let rows = lister.before_damage.into_values().collect();
        Self { rows, shares: census.tally.shares(), records: census.records, damage }
    }
}

/// The first walk, which finds how much there is.
#[derive(Default)]
struct Census {
    tally: Tally,
    rows: usize,
    records: u64,
}

impl Sink for Census {
    fn enter(&mut self, step: PathPart<'_>) {
        self.records += u64::from(matches!(step, PathPart::Record(_)));
        self.tally.enter(step);
    }

    fn leave(&mut self) {
        self.tally.leave();
    }

    fn piece(&mut self, piece: &Piece<'_>) {
        self.rows += usize::from(!piece.part.is_trailer());
        self.tally.piece(piece);
    }
}

#[derive(Default)]
struct Lister {
    most_rows: usize,
    is_summary: bool,
    damage: Option<u64>,
    /// Both maps are keyed by the start of a row, since the pieces of a FlatBuffer come in no order.
    rows: BTreeMap<usize, Row>,
    before_damage: BTreeMap<usize, Row>,
    /// No row reaches further.
    end: usize,
    record: Option<u64>,
    path: String,
    levels: Vec<Level>,
}

/// A step that has been entered.
#[derive(Clone, Copy, Default)]
struct Level {
    /// Where it starts in the path.
    start: usize,
    is_left_out: bool,
    /// The keys that have been entered from it.
    keys: u64,
}

impl Lister {
    /// Whether nothing at this path can get a row, as with most of a large input.
    fn is_hidden(&self) -> bool {
        self.is_summary && self.damage.is_none() && self.levels.last().is_some_and(|level| level.is_left_out)
    }

    fn row(&self, piece: &Piece<'_>) -> Row {
        const ENDS: usize = 8;
        let path = match self.levels.len() {
            depth if depth <= 3 * ENDS => self.path.clone(),
            depth => {
                let (first, last) =
                    (&self.path[..self.levels[ENDS].start], &self.path[self.levels[depth - ENDS].start..]);
                format!("{first} ... {}", last.trim_start_matches('.'))
            }
        };
        Row {
            range: piece.range.start as usize..piece.range.end as usize,
            head: piece.head as usize,
            // gRPC's trailers follow the records.
            record: self.record.filter(|_| piece.part != Part::Header || !self.levels.is_empty()),
            path,
            part: piece.part,
            value: (piece.value)(),
            is_guess: piece.is_guess,
        }
    }

    fn list(&mut self, piece: &Piece<'_>) {
        let start = piece.range.start as usize;
        let is_left_out = self.levels.last().is_some_and(|level| level.is_left_out);
        // Padding and the like have no path that says whether they are left out, so a summary shows them only after a
        // row that it shows.
        let is_filling =
            piece.part.is_trailer() || matches!(piece.part, Part::Padding | Part::Layout | Part::Unread);
        let is_adrift = || is_filling && start > 0 && ending_at(&self.rows, start).is_none();
        let is_too_late = self.rows.len() >= self.most_rows && self.rows.keys().next_back() < Some(&start);
        if self.is_summary && (is_left_out || is_too_late || is_adrift()) {
            return;
        }
        self.rows.insert(start, self.row(piece));
        if self.is_summary && self.rows.len() > self.most_rows {
            self.rows.pop_last();
        }
    }

    fn list_before_damage(&mut self, piece: &Piece<'_>) {
        let (start, rows) = (piece.range.start as usize, &self.before_damage);
        if rows.len() < ROWS_BEFORE_DAMAGE || rows.keys().next() < Some(&start) {
            self.before_damage.insert(start, self.row(piece));
        }
        if self.before_damage.len() > ROWS_BEFORE_DAMAGE {
            self.before_damage.pop_first();
        }
    }
}

/// The start of the row that ends at `end`.
fn ending_at(rows: &BTreeMap<usize, Row>, end: usize) -> Option<usize> {
    rows.range(..end).next_back().filter(|(_, row)| row.range.end == end).map(|(&start, _)| start)
}

/// Adds a trailer to the row before it, if that is there.
fn extend(rows: &mut BTreeMap<usize, Row>, trailer: &Range<u32>) -> bool {
    let row = ending_at(rows, trailer.start as usize).and_then(|start| rows.get_mut(&start));
    row.map(|row| row.range.end = trailer.end as usize).is_some()
}

impl Sink for Lister {
    fn enter(&mut self, step: PathPart<'_>) {
        let (start, dot) = (self.path.len(), if self.path.is_empty() { "" } else { "." });
        let mut root = Level::default();
        let parent = self.levels.last_mut().unwrap_or(&mut root);
        let position = match step {
            PathPart::Index(index) => index.into(),
            PathPart::Key(_) => {
                parent.keys += 1;
                parent.keys - 1
            }
            PathPart::Record(number) => {
                self.record = Some(number);
                number - 1
            }
            _ => 0,
        };
        let is_left_out = parent.is_left_out || position >= SHOWN_ELEMENTS;
        self.levels.push(Level { start, is_left_out, keys: 0 });
        if self.is_hidden() {
            return;
        }
        let _ = match step {
            PathPart::Field(field) => write!(self.path, "{dot}{}", field.name),
            PathPart::Number(number) => write!(self.path, "{dot}{number}"),
            PathPart::Name(name) | PathPart::Inner(name) => write!(self.path, "{dot}{}", shortened(name)),
            PathPart::Index(index) => write!(self.path, "[{index}]"),
            PathPart::Key(key) => write!(self.path, "[\"{}\"]", shortened(key)),
            PathPart::Record(_) => Ok(()),
        };
    }

    fn leave(&mut self) {
        self.path.truncate(self.levels.pop().map_or(0, |level| level.start));
    }

    fn piece(&mut self, piece: &Piece<'_>) {
        let is_trailer = piece.part.is_trailer();
        // No row can end at a piece that lies beyond them all.
        if self.is_hidden() && (!is_trailer || piece.range.start as usize > self.end) {
            return;
        }
        self.end = self.end.max(piece.range.end as usize);
        if !(is_trailer && extend(&mut self.rows, &piece.range)) {
            self.list(piece);
        }
        let leads_to_damage =
            self.is_summary && self.damage.is_some_and(|at| u64::from(piece.range.start) <= at);
        if !(is_trailer && extend(&mut self.before_damage, &piece.range)) && leads_to_damage {
            self.list_before_damage(piece);
        }
    }
}
