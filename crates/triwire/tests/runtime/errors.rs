//! How an error shows its path and its place.

use triwire::Error;
use triwire::internal::Excerpt;

#[test]
fn an_error_shows_its_path_cause_and_place() {
    let error =
        Error::invalid("bad").at(117).at(5).in_field("name").in_element(3).in_field("people").in_record(2);
    assert_eq!(error.to_string(), "people[3].name: bad (record 2, byte 117)");
    assert_eq!((&*error.path(), error.offset(), error.record()), ("people[3].name", Some(117), Some(2)));
    assert_eq!(error.unplaced().to_string(), "people[3].name: bad (record 2)");
    assert_eq!(size_of::<triwire::internal::Result<()>>(), size_of::<usize>());
}

#[test]
fn long_paths_and_excerpts_are_cut() {
    let deep = ('a'..='z').rev().fold(Error::invalid("bad"), |error, name| error.in_field(&name.to_string()));
    assert_eq!(deep.to_string(), "a.b.c.d.e.f ... u.v.w.x.y.z: bad");
    assert_eq!(Excerpt(&[b'x'; 81]).to_string(), "x".repeat(80) + "...");
    assert_eq!(Excerpt(b"a\n\x1b\xff").to_string(), "a\\n\\u{1b}\u{fffd}");
}

#[test]
fn a_place_moves_from_a_record_to_its_stream() {
    let place = |at| {
        let error = Error::malformed(at, "bad").in_text(b"ab\ncd").within(100, (10, 5));
        (error.offset().unwrap(), error.line_and_column().unwrap())
    };
    assert_eq!([place(1), place(4)], [(101, (10, 6)), (104, (11, 2))]);
}
