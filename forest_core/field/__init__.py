"""What a field sheet means. Keys, visits, status, stems, trees per hectare and areas are worked out here only."""
