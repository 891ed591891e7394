"""What a class has done, as a chart, a spreadsheet, or scores in Canvas or Moodle."""
