//! FlexBuffers, as a tree and as JSON.

use triwire::internal::flexbuffers::{from_json, to_json, verify};
use triwire::internal::json;
use triwire::internal::simd::Baseline;
use triwire::{Error, FlexValue, JsonStyle, Limits, Options};

use crate::case::is_limit;
use crate::engine::{assert_json, repeats_a_key, tree};
use crate::support::Flatc;

/// Shared vectors reach any limit, and a low one is reached sooner.
const LIMITS: Limits = Limits::new().max_expansion(1);
const OPTIONS: Options = Options::new().limits(LIMITS);

/// Takes the bytes as a FlexBuffer, and as JSON to make one of.
pub fn flexbuffers(data: &[u8]) -> bool {
    let built = build(data).ok();
    assert!(built.as_deref().is_none_or(read), "JSON gives a FlexBuffer that is refused");
    // An empty field is valid, and holds no value.
    !data.is_empty() && read(data) || built.is_some()
}

fn read(bytes: &[u8]) -> bool {
    let verified = verify(bytes, &mut LIMITS.budget(bytes.len() as u32), &LIMITS);
    let (value, text) = (FlexValue::from_bytes_with(bytes, &OPTIONS), print(bytes));
    for error in [value.as_ref().err(), text.as_ref().err()] {
        assert!(
            error.is_some_and(is_limit) || error.is_none() == verified.is_ok(),
            "{verified:?}, but {error:?}"
        );
    }
    if let Some(written) = value.ok().and_then(|value| within_limits(value.to_bytes()).zip(Some(value))) {
        // NaN is not equal to itself, but its text is.
        assert_eq!(format!("{:?}", FlexValue::from_bytes(&written.0).unwrap()), format!("{:?}", written.1));
    }
    if let Ok(text) = text {
        assert_json(Flatc, &text);
        match build(&text).and_then(|bytes| print(&bytes)) {
            Ok(again) => assert_eq!(tree(&again), tree(&text)),
            Err(error) => assert!(is_limit(&error) || repeats_a_key(&error), "{error:?}"),
        }
    }
    verified.is_ok()
}

#[track_caller]
fn within_limits<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| assert!(is_limit(error), "{error:?}")).ok()
}

fn print(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let mut text = Vec::new();
    let mut writer = json::Writer::new(&mut text);
    to_json(
        bytes,
        &mut writer,
        JsonStyle::Flatc,
        LIMITS.levels(),
        &mut LIMITS.budget(bytes.len() as u32),
        &LIMITS,
    )?;
    writer.finish(&LIMITS)?;
    Ok(text)
}

pub fn build(text: &[u8]) -> Result<Vec<u8>, Error> {
    let (mut reader, mut bytes) = (json::Reader::new(Baseline, text, text.len() as u32, true)?, Vec::new());
    from_json(&mut reader, &mut bytes, LIMITS.levels(), &LIMITS)?;
    reader.end().map(|()| bytes)
}
