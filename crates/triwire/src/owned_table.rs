//! A verified table together with its buffer.

use core::fmt;
use core::marker::PhantomData;

use crate::owned::Kept;
use crate::{Error, Options, Table};

/// A table type, whatever its lifetime. Generated code implements it.
pub trait LendTable {
    /// The same type with another lifetime.
    type Table<'a>: Table<'a>;
}

/// A [table](Table) that owns its buffer, so that it is verified once, and can be kept and sent between threads.
///
/// It cannot be changed, and a clone shares it. As a type, it is spelled `OwnedTable<PersonTable<'static>>`.
///
/// ```
/// use triwire::well_known::{Duration, DurationTable};
/// use triwire::{FlatBuffers, OwnedTable};
///
/// let buffer = Duration { seconds: 90, ..Default::default() }.to_flatbuffers()?;
/// let pause = OwnedTable::<DurationTable>::verify(buffer)?;
/// std::thread::spawn(move || assert_eq!(pause.table().seconds(), 90)).join().unwrap();
/// # Ok::<(), triwire::Error>(())
/// ```
pub struct OwnedTable<T: LendTable> {
    /// Invariant: it has been verified as a `T`, with a size prefix if `is_framed`.
    buffer: Kept,
    is_framed: bool,
    table: PhantomData<fn() -> T>,
}

impl<T: LendTable> OwnedTable<T> {
    /// Takes a buffer, such as a `Vec<u8>`, a `Bytes` or a mapped file, and verifies it where it lies.
    pub fn verify(buffer: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, Error> {
        Self::verify_with(buffer, const { &Options::new() })
    }

    /// As [`OwnedTable::verify`], with options.
    pub fn verify_with(
        buffer: impl AsRef<[u8]> + Send + Sync + 'static,
        options: &Options,
    ) -> Result<Self, Error> {
        let buffer = Kept::new(buffer);
        T::Table::verify_with(buffer.bytes(), options)?;
        Ok(Self { buffer, is_framed: options.framed, table: PhantomData })
    }

    /// The root table.
    #[inline]
    pub fn table(&self) -> T::Table<'_> {
        // SAFETY: the invariant.
        unsafe { T::Table::trusted_with(self.bytes(), &Options::new().framed(self.is_framed)) }
    }

    /// The buffer.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.buffer.bytes()
    }
}

impl<T: LendTable> Clone for OwnedTable<T> {
    fn clone(&self) -> Self {
        Self { buffer: self.buffer.clone(), ..*self }
    }
}

impl<T: for<'a> LendTable<Table<'a>: fmt::Debug>> fmt::Debug for OwnedTable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table().fmt(f)
    }
}
