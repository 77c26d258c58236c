# export_frame.R PACKAGE DATA_SET FRAME OUTPUT: writes the data frame FRAME of an R data set as Parquet.
arguments <- commandArgs(trailingOnly = TRUE)
data(list = arguments[2], package = arguments[1])
frame <- as.data.frame(get(arguments[3]))
frame[] <- lapply(frame, function(column) if (is.factor(column)) as.character(column) else column)
nanoparquet::write_parquet(frame, arguments[4])
