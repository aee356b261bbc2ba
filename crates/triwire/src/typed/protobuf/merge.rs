//! Merges Protobuf into a message, which an error leaves as it was.

use super::read::{read_root, unframed};
use super::write::{Unknown, to_bytes};
use crate::typed::describe::Field;
use crate::typed::kinds::Kind;
use crate::typed::stack::{self, with_place};
use crate::typed::visit::{Message, Mode, Visitor};
use crate::{Error, ErrorKind, Options, Result, UnknownFields};

pub(crate) fn merge<M: Message>(message: &mut M, bytes: &[u8], options: &Options) -> Result<()> {
    with_place(|place| match read::<M>(stack::fill(place), bytes, Mode::Fresh, options) {
        Ok(()) if is_blank(message) => {
            stack::take(place, |fresh| *message = fresh);
            Ok(())
        }
        // The input has passed the limit, and the growth of the message's own lists is not its doing.
        Ok(()) => read(message, bytes, Mode::Merge, &options.limits(options.limits.max_expansion(u32::MAX))),
        // The message may have the required fields that the input lacks. Only reading both as one can tell.
        Err(error) if error.kind() == ErrorKind::MissingField => {
            let own = to_bytes(message, &options.limits, options.limits.levels(), Unknown::Keep);
            let both = [&own.map_err(|_| error.clone())?, unframed(bytes, options)?].concat();
            let whole = stack::fill(place);
            read(whole, &both, Mode::Fresh, &options.framed(false)).map_err(Error::unplaced)?;
            core::mem::swap(message, whole);
            Ok(())
        }
        Err(error) => Err(error),
    })
}

/// Whether nothing is set, so that the message which was read aside is the result.
fn is_blank<M: Message>(message: &M) -> bool {
    struct Blank(bool);
    impl Visitor for Blank {
        #[inline(always)]
        fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
            self.0 &= value.is_none_or(|value| implicit && K::is_default(field, value));
        }
    }
    let mut v = Blank(message.unknown().is_none_or(UnknownFields::is_empty));
    message.visit(&mut v);
    v.0
}

#[inline(never)]
fn read<M: Message>(message: &mut M, bytes: &[u8], mode: Mode, options: &Options) -> Result<()> {
    read_root(message, (bytes, None, None), mode, options)
}
