//! Applies a `FieldMask` to generated messages.

use alloc::vec::Vec;

use super::FieldMask;
use crate::typed::mask;
use crate::{Error, Excerpt, Limits, Protobuf, Str};

/// The path that stands for the whole message.
const EVERYTHING: &str = "*";

impl FieldMask {
    /// Fails for a path that names no field of an `M`. A path has the schema's names, with dots between them, and can go
    /// on only within a single message, not a list or a map. `*` names the whole message.
    pub fn check<M: Protobuf>(&self) -> Result<(), Error> {
        let limits = Limits::new();
        self.paths.iter().filter(|path| *path != EVERYTHING).try_for_each(|path| {
            let is_too_deep = path.matches('.').count() >= limits.levels() as usize;
            let checked = if is_too_deep { Err(limits.too_deep()) } else { mask::check::<M>(path) };
            checked.map_err(|error| {
                Error::new(
                    error.kind(),
                    format_args!("the mask's path \"{}\": {error}", Excerpt(path.as_bytes())),
                )
            })
        })
    }

    /// Makes the fields that it names in `target` equal to those of `source`, as an update request does. So a list is
    /// replaced, and a field that `source` lacks is cleared. After an error of [`FieldMask::check`], nothing has changed.
    /// A mask without paths names nothing, so if yours is to mean every field, give it `*`.
    ///
    /// ```
    /// use triwire::well_known::{Duration, FieldMask};
    ///
    /// let (mut stored, request) = ("1.5s".parse::<Duration>()?, "7s".parse()?);
    /// FieldMask::from_iter(["seconds"]).update(&mut stored, &request)?;
    /// assert_eq!(stored.to_string(), "7.500s");
    /// # Ok::<(), triwire::Error>(())
    /// ```
    pub fn update<M: Protobuf + Clone>(&self, target: &mut M, source: &M) -> Result<(), Error> {
        self.check::<M>()?;
        // A path that a client repeats must not have its value copied each time.
        let mut paths = Vec::from_iter(self.paths.iter().map(|path| &**path));
        paths.sort_unstable();
        paths.dedup();
        for path in paths {
            match path {
                EVERYTHING => target.clone_from(source),
                _ => mask::copy(target, Some(source), path),
            }
        }
        Ok(())
    }

    /// A copy of `source` with only the fields that it names, as a read request gets.
    pub fn select<M: Protobuf + Clone>(&self, source: &M) -> Result<M, Error> {
        let mut selected = M::default();
        self.update(&mut selected, source).map(|()| selected)
    }
}

impl<P: Into<Str>> FromIterator<P> for FieldMask {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        Self { paths: paths.into_iter().map(P::into).collect(), ..Self::default() }
    }
}
