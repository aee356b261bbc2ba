//! The top level of a Protobuf message, which is enough to tell where one starts and ends.

use triwire::Limits;
use triwire::internal::protobuf::{Reader, wire};
use triwire_schema::mapping::{Field, IntegerEncoding, Kind, Scalar};

use crate::MessageType;

/// The tag and the end of each field. `None` stands for damage, and is the last item.
pub fn fields(bytes: &[u8]) -> impl Iterator<Item = Option<(u32, usize)>> {
    const LIMITS: Limits = Limits::new();
    let mut input = Some(Reader::new(bytes, 0..bytes.len().min(i32::MAX as usize) as u32));
    std::iter::from_fn(move || {
        let mut rest = input.take().filter(|input| !input.at_end())?;
        let tag = rest.tag().and_then(|tag| rest.skip(tag, 0, LIMITS.levels(), &LIMITS).map(|()| tag)).ok();
        input = tag.and(Some(rest));
        Some(tag.map(|tag| (tag, rest.position() as usize)))
    })
}

/// Whether the last field ends where `bytes` do.
pub fn is_whole(bytes: &[u8]) -> bool {
    fields(bytes).all(|field| field.is_some())
}

/// Whether the first field is one of the type's. It need not be whole.
pub fn starts_known(ty: &MessageType, bytes: &[u8]) -> bool {
    let tag = Reader::new(bytes, 0..bytes.len().min(5) as u32).tag();
    tag.is_ok_and(|tag| field_of(ty, tag).is_some())
}

/// The field that has the number of `tag`, if it has its wire type too.
pub fn field_of(ty: &MessageType, tag: u32) -> Option<&Field> {
    let (field, _) = ty.plan.numbered(ty.index, tag >> 3)?;
    let own = match field.kind {
        Kind::Number(number)
            if number.encoding == IntegerEncoding::Fixed
                || matches!(number.scalar, Scalar::F32 | Scalar::F64) =>
        {
            if number.scalar.size() == 8 {
                wire::FIXED64
            } else {
                wire::FIXED32
            }
        }
        Kind::Number(_) => wire::VARINT,
        Kind::Message { group: true, .. } => wire::START_GROUP,
        _ => wire::LENGTH,
    };
    (tag & 7 == own || tag & 7 == wire::LENGTH && field.is_repeated()).then_some(field)
}
