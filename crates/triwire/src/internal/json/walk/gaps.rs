//! Learns the text between values.
//!
//! A *gap* is all the text from one value of an object to the next, such as `,\n  "name" : `, or to the object's
//! end. Whoever wrote it once mostly writes it again, and after the same gap. So each is kept with its meaning
//! and its two latest successors, and one comparison then stands for the punctuation, the space and the key.
//!
//! Where a gap is too long to keep, or its space is never the same, only its key is kept.
//!
//! A gap means the same wherever its owner meets its text. The successors are only guesses, and so neither
//! they nor anything else that is kept can change a result.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::cell::{Cell, OnceCell};
use core::ops::{Deref, Range};

use bumpalo::Bump;

use crate::call;
use crate::internal::json::quick::Ahead;
use crate::internal::json::{QuotedNames, Reader};
use crate::internal::mem::window::{PADDING, chunk, low_bits};
use crate::internal::simd::{BLOCK, Baseline, Isa};

/// The index of a gap that ends its object.
pub const END: u32 = u32::MAX;
/// The index of a gap whose key is no field's.
pub const UNKNOWN: u32 = u32::MAX - 1;

/// The most gaps that are kept. Together they take 384 KiB.
const MOST_GAPS: u32 = 2048;
/// Whole gaps and unknown keys are learnt only up to this count. Unknown keys may be data and white space may be
/// random, so they could otherwise leave no room for the keys of the schema.
const MOST_WHOLE: u32 = MOST_GAPS / 4 * 3;
const BUCKET_BITS: u32 = 11;
/// A search looks at no more than this many gaps of a bucket.
const PROBES: usize = 6;
/// Between texts, all gaps are forgotten once this many have found no room. Text that never repeats thus pays for
/// learning only now and then.
#[cfg(feature = "std")]
const PATIENCE: u32 = 16 * MOST_GAPS;
/// Where gaps cannot be kept for the next text, a text shorter than this is not worth learning from.
const LEAST_TEXT: usize = 4 << 10;

/// What a gap stands for. The walk goes by `index` and `bit`, and the rest is for the reader that owns the gap.
#[derive(Clone, Copy)]
pub struct Meaning {
    /// The position of its field.
    pub index: u32,
    /// The field's bit in the set of given fields, or 0 if the inner loop must not read the field.
    pub(crate) bit: u64,
    pub(crate) offset: u32,
    /// The names of an enum.
    pub(crate) names: Option<&'static QuotedNames>,
    pub(crate) op: u32,
    pub(crate) is_nullable: bool,
}

impl Meaning {
    /// The first this many fields of a type have their bits in a register.
    pub(crate) const BITS: u32 = 63;

    pub const fn new(index: u32) -> Self {
        Self { bit: if index < Self::BITS { 1 << index } else { 0 }, ..Self::rare(index) }
    }

    /// A meaning with no bit, so that the inner loop leaves the field to the general path.
    pub const fn rare(index: u32) -> Self {
        Self { index, offset: 0, bit: 0, names: None, op: 0, is_nullable: false }
    }
}

/// Identifies the kind of object in which a gap has its meaning, since the same text means another field in another
/// type.
#[derive(Clone, Copy, PartialEq)]
pub struct Owner(u64);

impl Owner {
    const NONE: Self = Self(u64::MAX);

    const fn new(class: u8, number: u64) -> Self {
        Self(number << 4 | class as u64)
    }

    /// The owner for objects of the type that `table` describes, in one of eight ways of reading it.
    #[inline(always)]
    pub(crate) fn described_by<T>(table: &'static T, way: u8) -> Self {
        Self::new(way % 8, core::ptr::from_ref(table).addr() as u64)
    }

    /// The owner for a type and a style. No other may use `number` for as long as the program runs.
    pub const fn numbered(number: u64) -> Self {
        Self::new(8, number)
    }

    /// The owner for objects that are passed over at one depth.
    #[inline(always)]
    pub(super) fn skipped(levels: u32, relaxed: bool) -> Self {
        Self::new(9 + u8::from(relaxed), levels.into())
    }
}

/// Invariant: it points to [`NONE`], or to a gap of the [`Gaps`] that it is in.
#[derive(Clone)]
struct Link(Cell<*const Gap>);

impl Link {
    const fn none() -> Self {
        Self(Cell::new(&raw const NONE.0))
    }

    #[inline(always)]
    fn get(&self) -> &Gap {
        // SAFETY: by the invariant, as gaps are only ever dropped all together.
        unsafe { &*self.0.get() }
    }
}

/// The two gaps that were most recently seen at one place in the text.
struct Guesses {
    links: [Link; 2],
    /// The cache that these guesses belong to. It never moves, as it is only ever [`Lent`].
    home: *const Gaps,
    /// What these gaps start with, unless they end their object.
    separator: u8,
}

impl Guesses {
    const fn new(home: *const Gaps, separator: u8) -> Self {
        Self { links: [Link::none(), Link::none()], home, separator }
    }
}

/// Stands in place of a separator, for a gap that is only a key in quotes or a `}`.
const ALONE: u8 = b'"';

#[repr(C, align(32))]
struct Gap {
    text: Ahead,
    /// For each block of `text`, a mask of the bytes that belong to the gap.
    masks: [u32; 2],
    owner: Owner,
    meaning: Meaning,
    len: u32,
    separator: u8,
    /// The guesses for the gap that follows this gap's value.
    after: Guesses,
    /// The guesses for the first gap of an object within this gap's value.
    within: Guesses,
    /// The gap before it in its bucket.
    earlier: Link,
}

impl Gap {
    #[inline(always)]
    fn fits<I: Isa>(&self, isa: I, ahead: &Ahead, owner: Owner) -> bool {
        let (ahead, text) = (ahead.as_chunks().0, self.text.as_chunks().0);
        self.owner == owner
            && !isa.equal(isa.load(&ahead[0]), isa.load(&text[0])) & self.masks[0] == 0
            && (self.masks[1] == 0
                || !isa.equal(isa.load(&ahead[1]), isa.load(&text[1])) & self.masks[1] == 0)
    }
}

struct Unchanging(Gap);

// SAFETY: only the links of a gap that fits are ever changed, and this one has no owner.
unsafe impl Sync for Unchanging {}

/// A placeholder that matches no text. Empty links point to it, so a guess needs no test for null.
static NONE: Unchanging = Unchanging(Gap {
    text: [0; PADDING],
    masks: [0; 2],
    owner: Owner::NONE,
    meaning: Meaning::rare(END),
    len: 0,
    separator: 0,
    after: Guesses::new(core::ptr::null(), 0),
    within: Guesses::new(core::ptr::null(), 0),
    earlier: Link::none(),
});

/// Where a value lies. If the value is an object, this holds the guesses for its first gap.
#[derive(Clone, Copy)]
pub struct Place<'g>(&'g Guesses);

/// A gap that comes next.
#[derive(Clone, Copy)]
pub struct Known<'g>(&'g Gap);

impl<'g> Known<'g> {
    #[inline(always)]
    pub fn meaning(self) -> &'g Meaning {
        &self.0.meaning
    }

    /// The place of the value that follows the gap.
    #[inline(always)]
    pub fn place(self) -> Place<'g> {
        Place(&self.0.within)
    }

    /// The length of the gap, which is at most [`PADDING`].
    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.len
    }

    #[inline(always)]
    pub fn after(self, trail: Trail<'g>) -> Trail<'g> {
        Trail { guesses: &self.0.after, ..trail }
    }
}

/// How far a reader has got in one object.
#[derive(Clone, Copy)]
pub struct Trail<'g> {
    owner: Owner,
    guesses: &'g Guesses,
}

impl<'g> Trail<'g> {
    #[inline(always)]
    pub fn new(owner: Owner, place: Place<'g>) -> Self {
        Self { owner, guesses: place.0 }
    }

    /// The gap that `ahead` starts with, if it is one of the latest here.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn guess<I: Isa>(self, isa: I, ahead: &Ahead) -> Option<Known<'g>> {
        for guess in &self.guesses.links {
            if guess.get().fits(isa, ahead, self.owner) {
                return Some(Known(guess.get()));
            }
            crate::unlikely();
        }
        None
    }

    /// What comes before the next member.
    #[inline(always)]
    pub fn separator(self) -> u8 {
        self.guesses.separator
    }
}

/// The gaps that have been learnt.
pub struct Gaps {
    memory: Bump,
    buckets: OnceCell<Box<[Link]>>,
    root: Guesses,
    /// The guesses that are used after a gap that was not learnt.
    stray: Guesses,
    count: Cell<u32>,
    turned_away: Cell<u32>,
    learns: bool,
}

/// A handle that keeps the [`Gaps`] alive and in place while one text is read.
pub struct Lent(Rc<Gaps>);

impl Deref for Lent {
    type Target = Gaps;

    #[inline(always)]
    fn deref(&self) -> &Gaps {
        &self.0
    }
}

#[cfg(feature = "std")]
std::thread_local!(static KEPT: core::cell::RefCell<Option<Rc<Gaps>>> = const { core::cell::RefCell::new(None) });

impl Gaps {
    /// Returns the thread's gaps, for a text of `len` bytes. Without `std` there is nowhere to keep them, so each text
    /// gets new ones.
    #[inline(always)]
    pub fn get(len: usize) -> Lent {
        #[cfg(feature = "std")]
        if let Ok(gaps) = KEPT.try_with(
            #[inline(always)]
            |kept| match &mut *kept.borrow_mut() {
                Some(gaps) if gaps.turned_away.get() < PATIENCE => gaps.clone(),
                kept => kept.insert(Self::new(true)).clone(),
            },
        ) {
            return Lent(gaps);
        }
        Lent(Self::new(len >= LEAST_TEXT))
    }

    #[inline(never)]
    fn new(learns: bool) -> Rc<Self> {
        let (memory, buckets, count, turned_away) = Default::default();
        Rc::new_cyclic(|home| {
            let [root, stray] = b"{,".map(|separator| Guesses::new(home.as_ptr(), separator));
            Self { memory, buckets, root, stray, count, turned_away, learns }
        })
    }

    /// The place of the outermost value of a text.
    #[inline(always)]
    pub(super) fn root(&self) -> Place<'_> {
        Place(&self.root)
    }

    /// The gap that comes next, if it is known, and where it ends.
    #[inline(always)]
    pub(super) fn search<'g, I: Isa>(
        &'g self,
        isa: I,
        input: &Reader<'_>,
        trail: Trail<'g>,
    ) -> Option<(Known<'g>, u32)> {
        call!(isa => apart Self::whole_or_key(self, input, trail))
    }

    #[inline(always)]
    fn whole_or_key<'g, I: Isa>(
        isa: I,
        this: &'g Self,
        input: &Reader<'_>,
        trail: Trail<'g>,
    ) -> Option<(Known<'g>, u32)> {
        let (ahead, separator) = (input.ahead()?, trail.separator());
        if let Some(gap) = this.look_up(isa, (ahead, stem(isa, ahead)), trail.owner, separator) {
            this.note(trail.guesses, gap);
            return Some((Known(gap), input.at + Known(gap).len()));
        }
        let (key, end) = key_of_gap(isa, *input, separator)?;
        let gap = this.look_up(isa, (chunk(input.buffer, key.start)?, key.len()), trail.owner, ALONE)?;
        let mut value = Reader { at: end, ..*input };
        if gap.meaning.index != END {
            value.peek();
        }
        // If there is room for the whole gap, this reports a miss, so that the caller learns it.
        (!this.takes_whole(end - input.at)).then_some((Known(gap), value.at))
    }

    /// The gap that `ahead` starts with. Its hash is of the first `len` bytes.
    #[inline(always)]
    fn look_up<I: Isa>(
        &self,
        isa: I,
        (ahead, len): (&Ahead, usize),
        owner: Owner,
        separator: u8,
    ) -> Option<&Gap> {
        let mut gap = self.buckets.get()?.get(hash(ahead, len, owner))?.get();
        for _ in 0..PROBES {
            if gap.owner == Owner::NONE {
                break;
            }
            if gap.separator == separator && gap.fits(isa, ahead, owner) {
                return Some(gap);
            }
            gap = gap.earlier.get();
        }
        None
    }

    /// Notes the gap from `start`, of which `input` has just read the `:` or the `}`. Returns the place of the
    /// value after it.
    pub(super) fn learn<'g>(
        &'g self,
        input: &Reader<'_>,
        start: u32,
        trail: &mut Trail<'g>,
        meaning: Meaning,
    ) -> Place<'g> {
        let Some(gap) = self.keep(Reader { at: start, ..*input }, input.at - start, *trail, meaning) else {
            self.pass(trail);
            return self.root();
        };
        trail.guesses = &gap.after;
        Place(&gap.within)
    }

    /// Keeps the `len` bytes that come next and the space after them, or else their key, if there is room.
    fn keep(&self, from: Reader<'_>, len: u32, trail: Trail<'_>, meaning: Meaning) -> Option<&Gap> {
        if !self.learns {
            return None;
        }
        let (ahead, mut len, hashed, separator) = if self.takes_whole(len) {
            let ahead = from.ahead()?;
            (ahead, len as usize, stem(Baseline, ahead), trail.separator())
        } else {
            let most = if meaning.index == UNKNOWN { MOST_WHOLE } else { MOST_GAPS };
            let (key, _) =
                key_of_gap(Baseline, from, trail.separator()).filter(|_| self.count.get() < most)?;
            (chunk(from.buffer, key.start)?, key.len(), key.len(), ALONE)
        };
        // A caller may have had to read a known gap the general way.
        if let known @ Some(_) = self.look_up(Baseline, (ahead, hashed), trail.owner, separator) {
            return known;
        }
        if meaning.index != END && separator != ALONE {
            len += ahead[len..].iter().take_while(|byte| b" \t\n\r".contains(byte)).count();
        }
        let buckets = self.buckets.get_or_init(|| alloc::vec![Link::none(); 1 << BUCKET_BITS].into());
        let (bucket, mut text) = (&buckets[hash(ahead, hashed, trail.owner)], *ahead);
        // The text after the gap holds the user's values, which must not stay in the cache.
        text[len..].fill(0);
        let gap = &*self.memory.alloc(Gap {
            text,
            masks: [len.min(BLOCK), len.saturating_sub(BLOCK)].map(low_bits),
            owner: trail.owner,
            len: len as u32,
            meaning,
            after: Guesses::new(self, b','),
            within: Guesses::new(self, b'{'),
            earlier: bucket.clone(),
            separator,
        });
        bucket.0.set(gap);
        self.count.set(self.count.get() + 1);
        if separator != ALONE {
            self.note(trail.guesses, gap);
        }
        Some(gap)
    }

    /// Notes a gap that is not to be learnt.
    pub(super) fn pass<'g>(&'g self, trail: &mut Trail<'g>) {
        trail.guesses = &self.stray;
    }

    /// Makes `gap` the first of `guesses`. It must be a gap of this cache.
    #[inline(always)]
    fn note(&self, guesses: &Guesses, gap: &Gap) {
        if core::ptr::eq(guesses.home, self) {
            guesses.links[1].0.set(guesses.links[0].0.replace(gap));
        }
    }

    /// Whether a gap of `len` bytes can be kept whole.
    #[inline(always)]
    fn takes_whole(&self, len: u32) -> bool {
        let is_full = self.count.get() >= MOST_WHOLE;
        self.turned_away.set(self.turned_away.get().saturating_add(is_full.into()));
        !is_full && len as usize <= PADDING
    }
}

/// Returns the range of the next gap's quoted key or its `}`, and the position after its `:` or `}`. It gives `None` if
/// the gap has a comment, or if the key is long or has an escape.
#[inline(always)]
fn key_of_gap<I: Isa>(isa: I, input: Reader<'_>, separator: u8) -> Option<(Range<u32>, u32)> {
    let mut input = Reader { relaxed: false, ..input };
    let has_separator = input.eat(separator);
    if input.eat(b'}') {
        return (has_separator == (separator == b'{')).then_some((input.at - 1..input.at, input.at));
    }
    let start = input.at;
    input.quick_string(isa)?;
    let key = start..input.at;
    (has_separator && key.len() <= PADDING && input.eat(b':')).then_some((key, input.at))
}

/// The length of the text before the first `:` or `}`, which every whole gap has.
#[inline(always)]
fn stem<I: Isa>(isa: I, ahead: &Ahead) -> usize {
    let mut stops = 0;
    for block in ahead.as_chunks().0.iter().rev() {
        let block = isa.load(block);
        let found = isa.equal(block, isa.load(&[b':'; BLOCK])) | isa.equal(block, isa.load(&[b'}'; BLOCK]));
        stops = stops << BLOCK | u64::from(found);
    }
    stops.trailing_zeros() as usize
}

/// Returns the bucket for the first `len` bytes and their owner.
#[inline(always)]
fn hash(ahead: &Ahead, len: usize, Owner(owner): Owner) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    static KEPT: [[u8; PADDING]; 2] = [[0xff; PADDING], [0; PADDING]];
    let kept = &KEPT.as_flattened()[PADDING - len..][..PADDING];
    let mut sum = owner.wrapping_mul(ODD);
    for (at, (word, kept)) in ahead.as_chunks().0.iter().zip(kept.as_chunks().0).enumerate() {
        sum = sum
            .wrapping_add((u64::from_le_bytes(*word) & u64::from_le_bytes(*kept)).rotate_left(7 * at as u32));
    }
    ((sum ^ sum >> 32).wrapping_mul(ODD) >> (u64::BITS - BUCKET_BITS)) as usize
}
