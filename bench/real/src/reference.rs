//! The C++ reference rows. They come from a shared library, so that cargo needs no C++ and never links them.

use std::ffi::{CString, c_char, c_void};
use std::{env, slice};

use anyhow::{Context, Result, ensure};
use bench_harness::Contender;
use bench_real_peers::same_flatbuffers_checksum;
use bench_rust_peers::Entries;
use libloading::Library;

const PROTOBUF: &str = "libprotobuf (C++)";
const FLATBUFFERS: &str = "flatbuffers (C++)";
const SIMDJSON: &str = "simdjson (C++)";

/// A `Job` of `cpp/job.h`, which lives as long as the process.
type Job = *mut c_void;

/// The functions of `cpp/interface.cc`.
#[derive(Clone, Copy)]
pub struct References {
    find: unsafe extern "C" fn(set: *const c_char, operation: *const c_char) -> Job,
    prepare: unsafe extern "C" fn(Job, record: *const u8, size: usize) -> isize,
    run: unsafe extern "C" fn(Job, index: usize) -> bool,
    outcome: unsafe extern "C" fn(Job, size: &mut usize) -> *const u8,
}

impl References {
    /// Loads the library that `BENCH_REFERENCES` names, if it is set.
    pub fn load() -> Result<Option<Self>> {
        let Some(path) = env::var_os("BENCH_REFERENCES") else { return Ok(None) };
        // SAFETY: the library is built from `cpp/`, with these signatures, and is never unloaded.
        unsafe {
            let library = Box::leak(Box::new(Library::new(path).context("loading BENCH_REFERENCES")?));
            Ok(Some(Self {
                find: *library.get(b"job_find")?,
                prepare: *library.get(b"job_prepare")?,
                run: *library.get(b"job_run")?,
                outcome: *library.get(b"job_outcome")?,
            }))
        }
    }

    /// Enters the rows that the data set has.
    pub fn enter(self, set: &str, entries: &mut Entries) {
        let find = |library, operation| {
            let [set, operation] =
                [set, operation].map(|name| CString::new(name).expect("a name has no NUL"));
            // SAFETY: both are C strings.
            let job = unsafe { (self.find)(set.as_ptr(), operation.as_ptr()) };
            (!job.is_null()).then(|| self.contender(library, job))
        };
        entries.protobuf_encode.extend(find(PROTOBUF, "protobuf encode"));
        entries.protobuf_decode.extend(find(PROTOBUF, "protobuf decode"));
        // Its object API leaves out empty vectors and strings, which the checksum counts as absent ones.
        let pack = find(FLATBUFFERS, "flatbuffers encode").zip(same_flatbuffers_checksum(set));
        entries.flatbuffers_encode.extend(pack.map(|(pack, same)| pack.compared_by(same)));
        entries.flatbuffers_verify_read.extend(find(FLATBUFFERS, "flatbuffers verify read"));
        entries.json_decode.extend(find(SIMDJSON, "json decode"));
    }

    fn contender(self, library: &'static str, job: Job) -> Contender {
        let prepare = move |record: &[u8]| {
            // SAFETY: the job keeps nothing that points into the record.
            let index = unsafe { (self.prepare)(job, record.as_ptr(), record.len()) };
            usize::try_from(index).ok().context("it refuses the record")
        };
        let step = move |(): &mut (), &index: &usize| {
            // SAFETY: the index is one that `prepare` gave.
            ensure!(unsafe { (self.run)(job, index) }, "it fails on the record");
            Ok(())
        };
        let outcome = move |(): &()| {
            let mut size = 0;
            // SAFETY: a step came first, and the bytes last until the next call.
            Ok(unsafe { slice::from_raw_parts((self.outcome)(job, &mut size), size) }.to_vec())
        };
        Contender::prepared(library, prepare, (), step, outcome)
    }
}
