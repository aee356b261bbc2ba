//! Reads and writes another library's message as a table, through its twin.

use super::read::{self, Read, Reader, Source};
use super::write::{self, Defaults, Write, Writer};
use crate::Result;
use crate::typed::describe::{ELEMENT, Field};
use crate::typed::foreign::{Foreign, Library, Twin};
use crate::typed::visit::{Mode, Place, Target};

impl<L: Library<T>, M: Twin, T> Write<T> for Foreign<L, M> {
    const HOLDS_TABLES: bool = true;

    fn write(w: &mut Writer<'_, impl Defaults>, _: &'static Field, value: &T, gap: usize) -> Result<()> {
        write::table(w, &Self::twin_of(value, w.builder.limits())?, gap)
    }
}

impl<L: Library<T>, M: Twin, T> Read<T> for Foreign<L, M> {
    fn read(r: &mut Reader<'_>, from: Source, into: Target<&mut impl Place<T>>) -> Result<bool> {
        let (at, budget, mut twin) = (r.follow(ELEMENT, from.at)?, r.verifier.budget, M::default());
        read::table(r, &mut twin, at, Mode::Fresh)?;
        let left = r.verifier.budget;
        let (value, has_lost) =
            Self::value_of(&twin, r.verifier.limits, (budget - left, left)).map_err(|error| error.at(at))?;
        if has_lost {
            r.lose();
        }
        into.place.set(value);
        Ok(true)
    }
}
