//! Streams over tokio give what the blocking ones do, however the bytes arrive.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Waker};

use futures_core::Stream;
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
use triwire::stream::{AsyncReader, AsyncWriter, Framing, Reader, Writer};
use triwire::{Limits, Options};
use triwire_tests::proto_habits::shop::Line;

fn lines() -> Vec<Line> {
    [3, 0, 500, 20].map(|len| Line { sku: "x".repeat(len).into(), cents: 1, ..Line::default() }).into()
}

fn written(framing: Framing) -> Vec<u8> {
    let mut writer = Writer::protobuf(Vec::new()).framing(framing);
    lines().iter().for_each(|line| writer.write(line).unwrap());
    writer.finish().unwrap()
}

#[tokio::test]
async fn records_and_errors_are_those_of_the_blocking_reader() {
    let small = Options::new().limits(Limits::new().max_size(40));
    for framing in [Framing::Varint, Framing::Grpc, Framing::TfRecord, Framing::Base64] {
        let whole = written(framing);
        for (input, options) in [(&whole[..], Options::new()), (&whole, small), (&whole[..200], small)] {
            let reader = Reader::<Line, _>::protobuf(input).framing(framing).options(options);
            let expected: Vec<_> = reader.map(|item| format!("{item:?}")).collect();
            // The pipe holds so little that the reader must wait within every record.
            let (mut near, far) = duplex(3);
            let mut reader = AsyncReader::<Line, _>::protobuf(far).framing(framing).options(options);
            let read = async {
                let mut found = Vec::new();
                while let Some(item) = poll_fn(|cx| Pin::new(&mut reader).poll_next(cx)).await {
                    found.push(format!("{item:?}"));
                }
                found
            };
            let (found, sent) = tokio::join!(read, async move { near.write_all(input).await });
            assert!(sent.is_ok() && expected.len() >= 3);
            assert_eq!(found, expected);
        }
    }
}

#[tokio::test]
async fn a_dropped_call_loses_no_part_of_a_record() {
    fn poll_once(future: impl Future + Send) -> bool {
        pin!(future).poll(&mut Context::from_waker(Waker::noop())).is_ready()
    }
    let ((near, far), lines) = (duplex(4), lines());
    let (mut writer, mut reader) = (AsyncWriter::json_lines(near), AsyncReader::<Line, _>::json_lines(far));
    assert!(!poll_once(writer.write(&lines[0])) && !poll_once(reader.message()));
    let write = async move {
        writer.write(&lines[1]).await.unwrap();
        drop(writer.finish().await.unwrap());
    };
    let read = async {
        assert_eq!(reader.message().await.unwrap().unwrap().sku, "xxx");
        assert_eq!(reader.next_record().await.unwrap().unwrap().bytes(), br#"{"cents":"1"}"#);
        assert!(reader.message().await.unwrap().is_none());
    };
    tokio::join!(write, read);
}

#[tokio::test]
async fn a_writer_that_is_dropped_has_sent_every_record() {
    let ((near, mut far), mut found) = (duplex(1000), Vec::new());
    let mut writer = AsyncWriter::protobuf(near).framing(Framing::Be32);
    for line in lines() {
        writer.write(&line).await.unwrap();
    }
    drop(writer);
    far.read_to_end(&mut found).await.unwrap();
    assert_eq!(found, written(Framing::Be32));
}
