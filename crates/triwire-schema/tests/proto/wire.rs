//! Just enough of the wire format to take descriptor sets apart and to make odd ones.

use triwire::Limits;
use triwire::internal::protobuf::{Reader, Tag, Writer, wire};
use triwire::internal::simd::Baseline;

fn written(write: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    write(&mut writer);
    writer.finish(None, &Limits::new()).unwrap();
    drop(writer);
    bytes
}

pub fn int(number: u32, value: i32) -> Vec<u8> {
    written(|it| it.field(Tag::new(number, wire::VARINT)).varint(Baseline, value as u64))
}

pub fn text(number: u32, value: impl AsRef<[u8]>) -> Vec<u8> {
    written(|it| it.field(Tag::new(number, wire::LENGTH)).slice(value.as_ref()))
}

pub fn nest(number: u32, fields: &[Vec<u8>]) -> Vec<u8> {
    text(number, fields.concat())
}

/// A field's number, its bytes, and its content if it has a length.
type Field<'a> = (u32, &'a [u8], &'a [u8]);

/// `None` if this is no message.
pub fn fields(message: &[u8]) -> Option<Vec<Field<'_>>> {
    let (mut reader, mut fields) = (Reader::new(message, 0..message.len() as u32), Vec::new());
    while !reader.at_end() {
        let (start, tag) = (reader.position(), reader.tag().ok()?);
        let content = if tag & 7 == wire::LENGTH { { reader }.delimited().ok()? } else { 0..0 };
        reader.skip(tag, start, 10, &Limits::new()).ok()?;
        let [whole, content] =
            [start..reader.position(), content].map(|it| &message[it.start as usize..it.end as usize]);
        fields.push((tag >> 3, whole, content));
    }
    Some(fields)
}

/// The name and the descriptor of each file of a set, less its source info.
pub fn files(set: &[u8]) -> Vec<(String, Vec<u8>)> {
    let file = |(_, _, file)| {
        let fields = fields(file).unwrap();
        let kept = fields.iter().filter(|field| field.0 != 9).flat_map(|field| field.1);
        (String::from_utf8(fields[0].2.into()).unwrap(), kept.copied().collect())
    };
    fields(set).unwrap().into_iter().map(file).collect()
}
