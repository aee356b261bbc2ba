//! What every handler does: it reads each number of a request, and the length and the last byte of each string.

#[derive(Default)]
pub struct Checksum(pub u64);

impl Checksum {
    pub fn number(&mut self, number: impl Into<u64>) {
        self.0 = self.0.rotate_left(5).wrapping_add(number.into());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number((bytes.len() as u64) << 8 | u64::from(bytes.last().copied().unwrap_or(0)));
    }
}

/// Declares `add`, for one library's types. `$number` gives the number of an enum.
macro_rules! checksum {
    ($request:ty, $key_value:ty, $any_value:ty, $value:ident, |$enum:ident| $number:expr) => {
        pub fn add(sum: &mut Checksum, request: &$request) {
            for service in request.resource_spans.iter() {
                sum.bytes(service.schema_url.as_bytes());
                service.resource.iter().for_each(|resource| attributes(sum, &resource.attributes));
                for library in service.scope_spans.iter() {
                    if let Some(scope) = &library.scope {
                        sum.bytes(scope.name.as_bytes());
                        sum.bytes(scope.version.as_bytes());
                    }
                    for span in library.spans.iter() {
                        sum.bytes(&span.trace_id);
                        sum.bytes(&span.span_id);
                        sum.bytes(&span.parent_span_id);
                        sum.bytes(span.name.as_bytes());
                        sum.number(span.flags);
                        sum.number(span.start_time_unix_nano);
                        sum.number(span.end_time_unix_nano);
                        let $enum = span.kind;
                        sum.number($number as u64);
                        attributes(sum, &span.attributes);
                        if let Some(status) = &span.status {
                            let $enum = status.code;
                            sum.number($number as u64);
                            sum.bytes(status.message.as_bytes());
                        }
                        for event in span.events.iter() {
                            sum.number(event.time_unix_nano);
                            sum.bytes(event.name.as_bytes());
                            attributes(sum, &event.attributes);
                        }
                        for link in span.links.iter() {
                            sum.bytes(&link.trace_id);
                            sum.bytes(&link.span_id);
                        }
                    }
                }
            }
        }

        fn attributes(sum: &mut Checksum, attributes: &[$key_value]) {
            for attribute in attributes {
                sum.bytes(attribute.key.as_bytes());
                attribute.value.iter().for_each(|any| value(sum, any));
            }
        }

        fn value(sum: &mut Checksum, any: &$any_value) {
            match &any.value {
                Some($value::StringValue(text)) => sum.bytes(text.as_bytes()),
                Some($value::BoolValue(flag)) => sum.number(*flag),
                Some($value::IntValue(integer)) => sum.number(*integer as u64),
                Some($value::DoubleValue(double)) => sum.number(double.to_bits()),
                Some($value::ArrayValue(array)) => array.values.iter().for_each(|any| value(sum, any)),
                _ => sum.number(0_u8),
            }
        }
    };
}
