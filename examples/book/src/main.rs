//! Writes a message of each schema in all three formats, and reads it back.

use std::fmt::Debug;

use book::contacts::{Person, PersonView, Role, person::Contact};
use book::library::{Marks, Shelf, ShelfTable, Title};
use triwire::prelude::*;
use triwire::{Arena, Error, FlatBuffers, Json, Protobuf};

fn main() -> Result<(), Error> {
    let ada = Person {
        name: "Ada".into(),
        id: 1,
        role: Role::AUTHOR,
        contact: Some(Contact::Email("ada@example.com".into())),
        ..Default::default()
    };
    show("A Person of book.proto", &ada)?;
    let (bytes, arena) = (ada.to_protobuf()?, Arena::new());
    println!("  A view borrows the name: {}\n", PersonView::parse(&bytes, &arena)?.name);

    let atlas = Title { name: "Atlas".into(), copies: 3, ..Default::default() };
    let notes = Title { name: "Notes".into(), year: Some(1843), marks: Marks::RARE, ..Default::default() };
    let shelf = Shelf { titles: vec![atlas, notes], ..Default::default() };
    show("A Shelf of shelf.fbs", &shelf)?;
    let buffer = shelf.to_flatbuffers()?;
    if let Some(year) = ShelfTable::verify(&buffer)?.titles().lookup("Notes").and_then(|title| title.year()) {
        println!("  A table finds the year of Notes in place: {year}");
    }
    Ok(())
}

fn show<M: Protobuf + FlatBuffers + Json + PartialEq + Debug>(title: &str, message: &M) -> Result<(), Error> {
    let (protobuf, flatbuffer, json) =
        (message.to_protobuf()?, message.to_flatbuffers()?, message.to_json()?);
    println!("{title}");
    println!("  Protobuf     {:3} bytes", protobuf.len());
    println!("  FlatBuffers  {:3} bytes", flatbuffer.len());
    println!("  JSON         {:3} bytes  {json}", json.len());
    for back in [M::from_protobuf(&protobuf)?, M::from_flatbuffers(&flatbuffer)?, M::from_json(&json)?] {
        assert_eq!(&back, message);
    }
    Ok(())
}
