//! The two slots of a union: its tag, and after that the offset of its value. A vector of unions has a vector in each.

use super::{Reader, Vector, Verifier};
use crate::internal::rules::Scalar;
use crate::{Error, Result};

impl Reader<'_> {
    /// The tag of a union as a word, if it is stored `at` some position. An absent tag is 0, which is NONE.
    #[inline(always)]
    pub fn union_tag(&self, tag: Scalar, at: Option<u32>) -> Result<u64> {
        at.map_or(Ok(0), |at| Ok(tag.load(self.slice(at, tag.size() as u32)?)))
    }

    /// Reads the tag at `at`, whose union has no value and is therefore NONE. The tag is returned because an
    /// unknown one is still unknown data. A vector of tags without its values is an error.
    #[cold]
    pub fn lone_tag(&self, tag: Scalar, at: u32, is_vector: bool) -> Result<u64> {
        if is_vector {
            return Err(Error::malformed(at, "a vector of union types lacks its vector of values"));
        }
        self.union_tag(tag, Some(at))
    }
}

impl Verifier<'_> {
    /// The tags and the offsets of a vector of unions. The offsets of those two vectors lie at `tags` and at `at`.
    pub fn union_vectors(&mut self, tags: Option<u32>, at: u32, tag_size: u32) -> Result<(Vector, Vector)> {
        let tags =
            tags.ok_or_else(|| Error::malformed(at, "a vector of unions lacks its vector of types"))?;
        let tags = self.vector(self.reader.follow(tags)?, tag_size)?;
        let values = self.vector(self.reader.follow(at)?, 4)?;
        if tags.len != values.len {
            let cause = format_args!("a vector of {} unions has {} types", values.len, tags.len);
            return Err(Error::malformed(at, cause));
        }
        Ok((tags, values))
    }
}
