//! `interop-echo PEER CASE [INPUT OUTPUT]...`: reads each input into the peer's own types, and writes it again.

// flatc's code names this crate.
extern crate alloc;

use std::error::Error;
use std::{env, fs};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Defines a function that echoes a message of any case, given how to do so with that case's module.
macro_rules! echo {
    (fn $function:ident($bytes:ident) for $($case:ident)* => $body:block) => {
        pub fn $function(case: &str, $bytes: &[u8]) -> crate::Outcome<Vec<u8>> {
            match case {
                $(stringify!($case) => {
                    use self::$case::$case as schema;
                    Ok($body)
                })*
                _ => Err(format!("this peer has no case {case}").into()),
            }
        }
    };
}

mod official {
    macro_rules! cases {
        ($($case:ident)*) => {
            echo!(fn echo(bytes) for $($case)* => {
                let mut builder = flatbuffers::FlatBufferBuilder::new();
                let root = flatbuffers::root::<schema::Root>(bytes)?.unpack().pack(&mut builder);
                builder.finish(root, None);
                builder.finished_data().to_vec()
            });
        };
    }
    include!(concat!(env!("OUT_DIR"), "/flatbuffers.rs"));
}

mod by_planus {
    use planus::ReadAsRoot;

    macro_rules! cases {
        ($($case:ident)*) => {
            echo!(fn echo(bytes) for $($case)* => {
                let root = schema::Root::try_from(schema::RootRef::read_as_root(bytes)?)?;
                planus::Builder::new().finish(root, None).to_vec()
            });
        };
    }
    include!(concat!(env!("OUT_DIR"), "/planus.rs"));
}

mod generated {
    use triwire::prelude::*;

    macro_rules! cases {
        ($($case:ident)*) => {
            echo!(fn flatbuffers(bytes) for $($case)* => { schema::Root::from_flatbuffers(bytes)?.to_flatbuffers()? });
            echo!(fn protobuf(bytes) for $($case)* => { schema::Root::from_protobuf(bytes)?.to_protobuf()? });
        };
    }
    include!(concat!(env!("OUT_DIR"), "/triwire.rs"));
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [peer, case, files @ ..] = &arguments[..] else { return Err("name a peer and a case".into()) };
    let echo = match peer.as_str() {
        "flatbuffers" => official::echo,
        "planus" => by_planus::echo,
        "triwire-flatbuffers" => generated::flatbuffers,
        "triwire-protobuf" => generated::protobuf,
        _ => return Err(format!("no peer is named {peer}").into()),
    };
    for [input, output] in files.as_chunks().0 {
        fs::write(output, echo(case, &fs::read(input)?).map_err(|error| format!("{input}: {error}"))?)?;
    }
    Ok(())
}
