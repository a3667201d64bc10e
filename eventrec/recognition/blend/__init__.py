"""What only the method `blend` adds to the scores of the photos: context, and answers for similar albums."""
