"""Fit a CSV file on Spark, and show some predictions.

spark-submit spark_fit.py diabetes.csv 'progression ~ .' model.ridge
"""

import sys

from pyspark.sql import SparkSession

import ridge.spark

path, formula, output = sys.argv[1:]
spark = SparkSession.builder.appName("ridge").getOrCreate()
frame = spark.read.csv(path, header=True, inferSchema=True)

model = ridge.spark.fit(frame, formula)
print(model.summary())
model.save(output)
model.predict(frame, interval="prediction").show(5)
