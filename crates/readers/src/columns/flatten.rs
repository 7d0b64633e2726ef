//! A column of numbers, or of equally long lists of them, as one flat array.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, GenericListArray, OffsetSizeTrait};
use arrow_buffer::ScalarBuffer;
use arrow_schema::DataType;

/// Other types become the smallest of these that holds them.
pub enum Numbers {
    Single(ScalarBuffer<f32>),
    Double(Vec<f64>),
    Whole(Vec<u32>),
}

pub struct Flat {
    /// Of one row.
    pub shape: Vec<usize>,
    pub numbers: Numbers,
}

/// What the user has to mend.
type Fault = &'static str;

fn mapped<T: ArrowPrimitiveType, U, V: FromIterator<U>>(
    array: &dyn Array,
    convert: impl Fn(T::Native) -> U,
) -> V {
    array.as_primitive::<T>().values().iter().map(|&value| convert(value)).collect()
}

fn nested(size: usize, items: &dyn Array) -> Result<Flat, Fault> {
    flatten(items).map(|inner| Flat { shape: [vec![size], inner.shape].concat(), ..inner })
}

fn list<O: OffsetSizeTrait>(array: &GenericListArray<O>) -> Result<Flat, Fault> {
    let size = array.offsets().lengths().next().unwrap_or(0);
    if array.offsets().lengths().any(|length| length != size) {
        return Err("the lists differ in length. All must be equally long.");
    }
    nested(size, &array.values().slice(array.offsets()[0].as_usize(), size * array.len()))
}

pub fn flatten(array: &dyn Array) -> Result<Flat, Fault> {
    use Numbers::{Double, Single, Whole};
    if array.null_count() > 0 {
        return Err("a value is missing. Remove the rows with nulls.");
    }
    let numbers = match array.data_type() {
        DataType::FixedSizeList(_, size) => {
            return nested(*size as usize, array.as_fixed_size_list().values());
        }
        DataType::List(_) => return list(array.as_list::<i32>()),
        DataType::LargeList(_) => return list(array.as_list::<i64>()),
        DataType::Struct(_) => return side_by_side(array.as_struct().columns()),
        DataType::Dictionary(..) => {
            let coded = array.as_any_dictionary();
            let values = arrow_select::take::take(coded.values(), coded.keys(), None);
            return flatten(&values.map_err(|_| "a category is not in its list. Write the file again.")?);
        }
        DataType::Boolean => Single(array.as_boolean().values().iter().map(f32::from).collect()),
        DataType::Float16 => Single(mapped::<Float16Type, _, _>(array, f32::from)),
        DataType::Float32 => Single(array.as_primitive::<Float32Type>().values().clone()),
        DataType::Float64 => Double(mapped::<Float64Type, _, _>(array, f64::from)),
        DataType::Int8 => Single(mapped::<Int8Type, _, _>(array, f32::from)),
        DataType::Int16 => Single(mapped::<Int16Type, _, _>(array, f32::from)),
        DataType::Int32 => Double(mapped::<Int32Type, _, _>(array, f64::from)),
        DataType::Int64 => Double(mapped::<Int64Type, _, _>(array, |value| value as f64)),
        DataType::UInt8 => Single(mapped::<UInt8Type, _, _>(array, f32::from)),
        DataType::UInt16 => Single(mapped::<UInt16Type, _, _>(array, f32::from)),
        DataType::UInt32 => Whole(mapped::<UInt32Type, _, _>(array, u32::from)),
        DataType::UInt64 => Double(mapped::<UInt64Type, _, _>(array, |value| value as f64)),
        _ => return Err("this holds no numbers. Write it with a float, integer or bool type."),
    };
    Ok(Flat { shape: Vec::new(), numbers })
}

/// Columns of single numbers, row by row.
pub fn side_by_side(columns: &[ArrayRef]) -> Result<Flat, Fault> {
    let mut rows = vec![0.0; columns.len() * columns.first().map_or(0, |column| column.len())];
    for (k, column) in columns.iter().enumerate() {
        let places = rows.iter_mut().skip(k).step_by(columns.len());
        match flatten(column)?.numbers {
            Numbers::Single(values) => {
                places.zip(values.iter()).for_each(|(place, &value)| *place = value.into())
            }
            Numbers::Double(values) => places.zip(values).for_each(|(place, value)| *place = value),
            Numbers::Whole(values) => places.zip(values).for_each(|(place, value)| *place = value.into()),
        }
    }
    Ok(Flat { shape: vec![columns.len()], numbers: Numbers::Double(rows) })
}
