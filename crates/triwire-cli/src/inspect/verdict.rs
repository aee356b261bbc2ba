//! Has the engine read the content, since a walk checks only what it needs to find its way.

use super::anatomy::WireFormat;
use triwire_dynamic::{Converter, Error, Format, MessageType, Records, StreamError};

use super::content::Content;
use super::search::Search;

/// Why `convert` would refuse the content, such as for a missing field or a value of the wrong type.
pub fn verdict(content: &Content, encoding: WireFormat, search: &Search<'_>) -> Option<Error> {
    let ty = search.ty?;
    let fault = first_fault(content, ty, encoding.format()?, search)?;
    // An array may be a list of records, where it is not the message itself.
    let is_array = encoding == WireFormat::Json && content.bytes.trim_ascii_start().starts_with(b"[");
    if is_array { first_fault(content, ty, Format::JsonLines, search) } else { Some(fault) }
}

fn first_fault(content: &Content, ty: &MessageType, format: Format, search: &Search<'_>) -> Option<Error> {
    // What was decoded has lost its frame.
    let each = match format.header() {
        _ if content.decoded.is_empty() => format,
        Some(header) => format.bare().after_header(header),
        None => format.bare(),
    };
    let (mut converter, mut output) = (Converter::new(ty, each, format.bare(), search.options), Vec::new());
    if content.is_compressed() || !content.decoded.is_empty() {
        // The limit on expansion alone would multiply with that on decompression.
        converter.set_budget(search.allowance);
    }
    let bytes = search.specimen(content).data();
    if !content.decoded.is_empty() {
        return (1..).zip(&content.decoded).find_map(|(number, range)| {
            output.clear();
            let error =
                converter.convert(&bytes[range.start as usize..range.end as usize], &mut output).err()?;
            Some(error.within(range.start.into(), (1, 1)).in_record(number))
        });
    }
    let mut records = Records::new(ty, format, search.options, bytes);
    loop {
        output.clear();
        match records.next_record() {
            Ok(Some((record, place))) => match converter.convert(record, &mut output) {
                Ok(()) => {}
                Err(error) => return Some(place.locate(error)),
            },
            Err(StreamError::Data(error) | StreamError::Framing(error)) => return Some(error),
            Ok(None) | Err(_) => return None,
        }
    }
}
